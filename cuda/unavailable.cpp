// Stands in for the GPU in a build without the CUDA toolkit.
#include "cuda/gpu_arrays.hpp"
#include "cuda/polisher.hpp"
#include "cuda/rows_backend.hpp"
#include "cuda/stages.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {
namespace {

constexpr const char* kObstacle = "this swarmfit was built without the CUDA toolkit";

[[noreturn]] void refuse() { throw MachineError(std::string("no GPU is usable: ") + kObstacle); }

}  // namespace

const Survey& survey() {
  static const Survey none{{}, kObstacle};
  return none;
}

std::string start_obstacle(const Gpu& /*gpu*/, double /*bytes*/) { return kObstacle; }
std::jthread start_early(int /*index*/) { return {}; }

CallersGpu::CallersGpu() = default;
CallersGpu::~CallersGpu() = default;

std::string compiler_obstacle(int /*architecture*/) { return kObstacle; }

std::unique_ptr<backends::Backend> make_backend(const Plan& /*plan*/, std::size_t /*rows*/,
                                                int /*index*/) {
  refuse();
}

std::unique_ptr<backends::MinimaBackend> make_minima_backend(const MeritProblem& /*problem*/,
                                                             Precision /*precision*/,
                                                             int /*index*/) {
  refuse();
}

std::unique_ptr<backends::RowBackend> make_row_backend(const MeritProblem& /*problem*/,
                                                       int /*index*/, int /*lanes*/) {
  refuse();
}

GpuPolisher make_face_polisher(const Form& /*form*/, const pose::Polish& /*settings*/,
                               const Gpu& /*gpu*/) {
  refuse();
}

GpuPolisher make_curve_polisher(const Problem& /*problem*/, const FitProgram& /*program*/,
                                const Gpu& /*gpu*/, std::size_t /*capacity*/) {
  refuse();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
BatchFunction through_gpu(KernelFunction /*kernel*/, std::size_t /*dimensions*/, int /*index*/) {
  refuse();
}

void download(int /*index*/, const char* /*from*/, std::span<char> /*into*/) { refuse(); }
std::shared_ptr<double> allocate_numbers(int /*index*/, std::size_t /*count*/) { refuse(); }
void copy_columns(int /*index*/, Columns<const double> /*from*/, Columns<double> /*to*/,
                  std::size_t /*rows*/, std::size_t /*columns*/) {
  refuse();
}

std::unique_ptr<StageMemory> make_stage_memory(int /*index*/) { refuse(); }
void launch_stage(const pose::PackFaces& /*stage*/, std::size_t /*rows*/) { refuse(); }
void launch_stage(const pose::SelectInliers& /*stage*/, std::size_t /*rows*/) { refuse(); }
void launch_stage(const pose::DescribeFaces& /*stage*/, std::size_t /*rows*/) { refuse(); }
void launch_stage(const fit::PackCurves& /*stage*/, std::size_t /*rows*/) { refuse(); }
void launch_stage(const fit::DescribeCurves& /*stage*/, std::size_t /*rows*/) { refuse(); }

backends::Limits measure_limits(int /*index*/, Precision /*precision*/) { refuse(); }

}  // namespace swarmfit::gpu
