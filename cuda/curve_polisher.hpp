// A fit's polish kernel, and the memory that it works in.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include "cuda/jit/layout.hpp"
#include "cuda/jit/module.hpp"
#include "cuda/kernels/curve_batch.hpp"

namespace swarmfit::gpu {

class CurvePolisher {
 public:
  CurvePolisher(const Problem& problem, Module module, std::size_t capacity, const Queue& queue)
      : module_(std::move(module)),
        kernel_(module_.kernel("polish_job")),
        curves_per_block_(kCurveThreads / polish_lanes(problem)),
        most_blocks_((capacity - 1) / curves_per_block_ + 1),
        record_size_(problem.record_size()),
        bounds_(device_copy<fit::Bounds>(problem.fit_polish.value().bounds, queue)),
        constants_(device_copy<double>(problem.constants, queue)),
        records_(device_array<double>(capacity * record_size_)),
        host_records_(pinned_array<double>(capacity * record_size_)) {
    const int parameters = problem.fit_polish.value().parameters();
    if (parameters <= kMostParametersInThread) return;
    constexpr std::size_t kMostSpilledNumbers = 1 << 26;
    const std::size_t of_block = std::size_t{kCurveThreads} * fit::scratch_size(parameters);
    most_blocks_ = std::min(most_blocks_, kMostSpilledNumbers / of_block);
    spill_ = device_array<double>(most_blocks_ * of_block);
  }

  void run(int curves, int evaluations, const double* rows, const double* leaders, int pitch,
           const int* limits, const Queue& queue) {
    CurveBatch batch{.curves = curves,
                     .evaluations = evaluations,
                     .bounds = bounds_.get(),
                     .constants = constants_.get(),
                     .rows = rows,
                     .leaders = leaders,
                     .pitch = pitch,
                     .limits = limits,
                     .records = records_.get(),
                     .spill = spill_.get()};
    std::array<void*, 1> arguments{&batch};
    const auto blocks =
        static_cast<unsigned>(std::min((curves - 1) / curves_per_block_ + 1, most_blocks_));
    SWARMFIT_CUDA(
        cudaLaunchKernel(kernel_, blocks, kCurveThreads, arguments.data(), 0, queue.get()));
  }

  // The records are there once the queue has drained.
  std::span<const double> download(std::size_t curves, const Queue& queue) {
    copy(host_records_.get(), records_.get(), curves * record_size_, queue);
    return {host_records_.get(), curves * record_size_};
  }

 private:
  Module module_;
  KernelHandle kernel_;
  std::size_t curves_per_block_;
  std::size_t most_blocks_;
  std::size_t record_size_;
  DeviceArray<fit::Bounds> bounds_;
  DeviceArray<double> constants_;
  DeviceArray<double> records_;
  PinnedArray<double> host_records_;
  DeviceArray<double> spill_;
};

}  // namespace swarmfit::gpu
