#include "backends/gpu_choice.hpp"

#include <fmt/format.h>

namespace swarmfit::backends {

double slowness(const gpu::Gpu& gpu, Precision precision) {
  constexpr double kFloat64RatioOfH100 = 2;
  return 1.0 * kMultiprocessorsOfH100 / gpu.multiprocessors *
         (precision == Precision::float32 ? 1 : gpu.float64_ratio / kFloat64RatioOfH100);
}

GpuChoice choose_gpu(const GpuNeeds& needs, const std::function<bool(const gpu::Gpu&)>& is_faster) {
  const std::vector<gpu::Gpu>& gpus = gpu::survey().gpus;
  if (gpus.empty() || !is_faster(gpus[0])) return {};
  // Without any NVRTC the general kernels take a built-in objective, and the device's name says so.
  const bool asks_compiler = needs.compiler || gpu::compiler_obstacle().empty();
  std::string obstacle = gpu::start_obstacle(gpus[0], needs.bytes);
  if (obstacle.empty() && asks_compiler) obstacle = gpu::compiler_obstacle(gpus[0].architecture);
  if (obstacle.empty()) return {true, {}};
  return {false, fmt::format("using the CPU, and not cuda:0 ({}): {}", gpus[0].name, obstacle)};
}

GpuChoice choose_gpu_for_descents(Precision precision) {
  // A GPU that is this much slower is about as fast as the threads of a desktop computer.
  constexpr double kMostSlowness = 50;
  return choose_gpu({.compiler = true},
                    [&](const gpu::Gpu& gpu) { return slowness(gpu, precision) < kMostSlowness; });
}

}  // namespace swarmfit::backends
