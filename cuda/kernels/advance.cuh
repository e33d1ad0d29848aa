// The entry to the kernels that are compiled for one job. jit/source.cpp writes the `Job`.
#pragma once

#include "cuda/kernels/block.cuh"
#include "cuda/kernels/grid.cuh"

namespace swarmfit::gpu {

template <class Job, class Real = typename Job::Real>
__device__ __forceinline__ void advance(const Batch<Real>& batch, const Exchange<Real>& exchange,
                                        int iterations) {
  extern __shared__ __align__(16) char memory[];  // NOLINT(modernize-avoid-c-arrays)
  auto* shared = reinterpret_cast<Real*>(memory);
  if constexpr (Job::shape().kernel == Kernel::block) {
    advance_in_block<Job>(batch, shared, iterations);
  } else {
    advance_across_grid<Job>(batch, exchange, shared, iterations);
  }
}

}  // namespace swarmfit::gpu
