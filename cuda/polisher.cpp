#include "cuda/polisher.hpp"

#include <algorithm>
#include <array>

#include "cuda/jit/layout.hpp"
#include "cuda/jit/module.hpp"
#include "cuda/kernels/curve_batch.hpp"
#include "cuda/kernels/polish.hpp"

namespace swarmfit::gpu {
namespace {

class FacePolisher final : public Polisher {
 public:
  FacePolisher(const Problem& problem, const Gpu& gpu)
      : form_(problem.form), settings_(problem.pose_polish.value()) {
    const std::size_t scratch = polish_scratch_bytes(form_, settings_);
    if (scratch <= gpu.shared_memory) {
      prepare_polish(gpu.shared_memory);
    } else {
      spill_ = device_array<double>(kSpillingBlocks * scratch / sizeof(double));
    }
  }

  void launch(const PolishBatch& batch, const Queue& queue) override {
    polish_faces({batch, form_, settings_, spill_.get()}, queue.get());
  }

 private:
  Form form_;
  pose::Polish settings_;
  DeviceArray<double> spill_;
};

class CurvePolisher final : public Polisher {
 public:
  CurvePolisher(const Problem& problem, const std::string& code, std::size_t capacity,
                const Queue& queue)
      : module_(code),
        kernel_(module_.kernel("polish_job")),
        curves_per_block_(kCurveThreads / polish_lanes(problem)),
        most_blocks_((capacity - 1) / curves_per_block_ + 1),
        bounds_(device_copy<fit::Bounds>(problem.fit_polish.value().bounds, queue)) {
    const int parameters = problem.fit_polish.value().parameters();
    if (parameters <= kMostParametersInThread) return;
    constexpr std::size_t kMostSpilledNumbers = 1 << 26;
    const std::size_t of_block = std::size_t{kCurveThreads} * fit::scratch_size(parameters);
    most_blocks_ = std::min(most_blocks_, kMostSpilledNumbers / of_block);
    spill_ = device_array<double>(most_blocks_ * of_block);
  }

  void launch(const PolishBatch& batch, const Queue& queue) override {
    CurveBatch curves{batch, bounds_.get(), spill_.get()};
    std::array<void*, 1> arguments{&curves};
    const auto blocks =
        static_cast<unsigned>(std::min((batch.swarms - 1) / curves_per_block_ + 1, most_blocks_));
    SWARMFIT_CUDA(
        cudaLaunchKernel(kernel_, blocks, kCurveThreads, arguments.data(), 0, queue.get()));
  }

 private:
  Module module_;
  KernelHandle kernel_;
  std::size_t curves_per_block_;
  std::size_t most_blocks_;
  DeviceArray<fit::Bounds> bounds_;
  DeviceArray<double> spill_;
};

}  // namespace

std::unique_ptr<Polisher> make_face_polisher(const Problem& problem, const Gpu& gpu) {
  return std::make_unique<FacePolisher>(problem, gpu);
}

std::unique_ptr<Polisher> make_curve_polisher(const Problem& problem, const std::string& code,
                                              std::size_t capacity, const Queue& queue) {
  return std::make_unique<CurvePolisher>(problem, code, capacity, queue);
}

}  // namespace swarmfit::gpu
