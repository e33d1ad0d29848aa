#include "cuda/jit/equations_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "cuda/jit/program_source.hpp"
#include "cuda/runtime/check.hpp"

namespace swarmfit::gpu {
namespace {

// The start, the tolerance, the steps and the times are data, so that they compile nothing.
constexpr const char* kSystem = R"(
{tables}
__constant__ double ode_settings[3];
__device__ double ode_times[{times} + 1];
__constant__ const int kOdeDirections[] = {{{directions}}};

struct TypedSystem {{
  using Real = double;
  static constexpr int kConstants = {constants}, kDirections = {count}, kTimes = {times};
  static constexpr ode::Frame frame() {{ return {{{frame}}}; }}
  static int direction(int k) {{ return kOdeDirections[k]; }}
  static double start() {{ return ode_settings[0]; }}
  static ode::Accuracy accuracy() {{ return {{ode_settings[1], static_cast<int>(ode_settings[2])}}; }}
  static ode::Schedule schedule() {{ return {{ode_times, kTimes, kTimes, nullptr, start()}}; }}
  template <ode::Part kPart>
  __device__ __forceinline__ static void run(const Real* x, const Real* row, Real* out) {{
{parts}  }}
}};
)";

ProgramSource source_of_part(const ode::Programs& programs, std::size_t part) {
  return {programs.parts[part], Precision::float64, fmt::format("ode_part{}", part)};
}

}  // namespace

std::string system_source(const Integration& integration) {
  const ode::Programs& programs = integration.programs;
  std::string tables;
  std::string parts;
  for (std::size_t part = 0; part < programs.parts.size(); ++part) {
    const ProgramSource source = source_of_part(programs, part);
    tables += source.declarations();
    parts += fmt::format("    if constexpr (kPart == {}) {{\n", part);
    for (const formula::Stage& stage : programs.parts[part].stages) {
      for (const formula::NodeId id : stage.scalars) {
        parts += fmt::format("    const Real v{} = {};\n", id, source.expression(id));
      }
      for (const formula::Output& output : stage.outputs) {
        parts += fmt::format("    out[{}] = v{};\n", output.offset, output.node);
      }
    }
    parts += "    }\n";
  }
  const ode::Frame& f = programs.frame;
  std::vector<int> directions = programs.directions;
  directions.push_back(0);
  return fmt::format(
      fmt::runtime(kSystem), fmt::arg("tables", tables),
      fmt::arg("times", integration.times.size()),
      fmt::arg("directions", fmt::format("{}", fmt::join(directions, ", "))),
      fmt::arg("constants", programs.constants), fmt::arg("count", programs.directions.size()),
      fmt::arg("frame", fmt::format("{}, {}, {}, {}, {}, {}, {}", f.coordinates, f.constants,
                                    f.inflows, f.states, f.columns, f.experiment, f.has_resets)),
      fmt::arg("parts", parts));
}

void add_system_data(const Integration& integration, ModuleData& data) {
  for (std::size_t part = 0; part < integration.programs.parts.size(); ++part) {
    const ModuleData own = source_of_part(integration.programs, part).data();
    data.arrays.insert(data.arrays.end(), own.arrays.begin(), own.arrays.end());
  }
  const ode::Accuracy& accuracy = integration.accuracy;
  data.fill("ode_settings",
            std::vector<double>{integration.start, accuracy.tolerance, 1.0 * accuracy.steps});
  // An array needs an element even if there are no times.
  std::vector<double> times = integration.times;
  times.push_back(0);
  data.fill("ode_times", times);
}

void collect_tally(const Module& module, cudaStream_t stream, ode::Tally& tally) {
  std::array<unsigned long long, 2> counts{};
  void* const there = module.address("ode_tally");
  SWARMFIT_CUDA(
      cudaMemcpyAsync(counts.data(), there, sizeof counts, cudaMemcpyDeviceToHost, stream));
  SWARMFIT_CUDA(cudaMemsetAsync(there, 0, sizeof counts, stream));
  SWARMFIT_CUDA(cudaStreamSynchronize(stream));
  tally.add(counts[0], counts[1]);
}

}  // namespace swarmfit::gpu
