// Compiles and launches the polish of a batch of curves, and owns the scratch that it works in.
#include "cuda/polisher.hpp"

#include <algorithm>
#include <array>

#include "cuda/jit/equations_source.hpp"
#include "cuda/jit/layout.hpp"
#include "cuda/jit/module.hpp"
#include "cuda/jit/program_source.hpp"
#include "cuda/kernels/curve_batch.hpp"

namespace swarmfit::gpu {
namespace {

ModuleData data_of(const FitProgram& program) {
  ModuleData data = ProgramSource(*program.lines, Precision::float64).data();
  if (program.equations) add_system_data(program.equations->integration, data);
  return data;
}

class CurvePolisher {
 public:
  CurvePolisher(const Problem& problem, const FitProgram& program, const Gpu& gpu,
                std::size_t capacity)
      : module_(Module::load(polish_source(problem, program), data_of(program), gpu)),
        kernel_(module_.kernel("polish_job")),
        curves_per_block_(kCurveThreads / polish_lanes(problem, program)),
        most_blocks_((capacity - 1) / curves_per_block_ + 1),
        bounds_(device_copy<fit::Bounds>(program.bounds, make_queue())),
        tally_(program.equations ? program.equations->integration.tally : nullptr) {
    if (const std::size_t of_block = curves_per_block_ * polish_array_size(problem, program);
        of_block > 0) {
      most_blocks_ = blocks_with_arrays(gpu, capacity, curves_per_block_, of_block);
      arrays_ = device_array<double>(most_blocks_ * of_block);
    }
    const auto parameters = static_cast<int>(program.bounds.size());
    if (parameters <=
        (program.equations ? kMostParametersInThreadWithEquations : kMostParametersInThread))
      return;
    constexpr std::size_t kMostSpilledNumbers = 1 << 26;
    const std::size_t of_block = std::size_t{kCurveThreads} * fit::scratch_size(parameters);
    most_blocks_ = std::min(most_blocks_, kMostSpilledNumbers / of_block);
    spill_ = device_array<double>(most_blocks_ * of_block);
  }

  void launch(const PolishBatch& batch, void* stream) {
    CurveBatch curves{batch, bounds_.get(), spill_.get(), arrays_.get()};
    std::array<void*, 1> arguments{&curves};
    const auto blocks =
        static_cast<unsigned>(std::min((batch.swarms - 1) / curves_per_block_ + 1, most_blocks_));
    SWARMFIT_CUDA(cudaLaunchKernel(kernel_, blocks, kCurveThreads, arguments.data(), 0,
                                   static_cast<cudaStream_t>(stream)));
    if (tally_) collect_tally(module_, static_cast<cudaStream_t>(stream), *tally_);
  }

 private:
  Module module_;
  KernelHandle kernel_;
  std::size_t curves_per_block_;
  std::size_t most_blocks_;
  DeviceArray<fit::Bounds> bounds_;
  std::shared_ptr<ode::Tally> tally_;
  DeviceArray<double> spill_;
  DeviceArray<double> arrays_;
};

}  // namespace

GpuPolisher make_curve_polisher(const Problem& problem, const FitProgram& program, const Gpu& gpu,
                                std::size_t capacity) {
  return std::bind_front(&CurvePolisher::launch,
                         std::make_shared<CurvePolisher>(problem, program, gpu, capacity));
}

}  // namespace swarmfit::gpu
