// A kernel compiled for one job, with what it needs at launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "cuda/jit/layout.hpp"
#include "cuda/jit/module.hpp"
#include "cuda/runtime/owners.hpp"

namespace swarmfit::gpu {

template <class Real>
class JobKernel {
 public:
  JobKernel(const Module& module, const Shape& shape, const Gpu& gpu, int particles)
      : shape_(shape),
        shared_bytes_(shape.shared_size() * sizeof(Real)),
        kernel_(module.kernel("advance_job")) {
    SWARMFIT_CUDA(cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       static_cast<int>(shared_bytes_)));
    int resident = 0;
    SWARMFIT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel_, shape.threads,
                                                                shared_bytes_));
    if (shape.kernel == Kernel::block) return;

    const int needed = (particles - 1) / shape.teams() + 1;
    blocks_ =
        shape.kernel == Kernel::grid ? needed : std::min(needed, resident * gpu.multiprocessors);
    counters_ = device_array<unsigned long long>(2);
    candidates_ = device_array<Candidate<Real>>(2 * blocks_);
    positions_ = device_array<Real>(2 * blocks_ * shape.pitch);
  }

  void advance(Batch<Real> batch, int iterations, const Queue& queue) {
    Exchange<Real> exchange{counters_.get(), candidates_.get(), positions_.get()};
    std::array<void*, 3> arguments{&batch, &exchange, &iterations};
    if (shape_.kernel == Kernel::block) {
      const int blocks = (batch.swarms - 1) / shape_.swarms + 1;
      SWARMFIT_CUDA(cudaLaunchKernel(kernel_, blocks, shape_.threads, arguments.data(),
                                     shared_bytes_, queue.get()));
      return;
    }
    // A cost of all ones is NaN, which never wins.
    SWARMFIT_CUDA(
        cudaMemsetAsync(exchange.counters, 0, 2 * sizeof(*exchange.counters), queue.get()));
    SWARMFIT_CUDA(cudaMemsetAsync(exchange.candidates, 0xFF, 2 * blocks_ * sizeof(Candidate<Real>),
                                  queue.get()));
    SWARMFIT_CUDA(cudaLaunchCooperativeKernel(kernel_, static_cast<unsigned>(blocks_),
                                              shape_.threads, arguments.data(), shared_bytes_,
                                              queue.get()));
  }

 private:
  Shape shape_;
  std::size_t shared_bytes_;
  KernelHandle kernel_;
  std::size_t blocks_ = 0;
  DeviceArray<unsigned long long> counters_;
  DeviceArray<Candidate<Real>> candidates_;
  DeviceArray<Real> positions_;
};

}  // namespace swarmfit::gpu
