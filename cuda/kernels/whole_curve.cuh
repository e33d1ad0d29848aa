// For a fit whose formula sees its whole curve. A warp evaluates one point of the search space, and
// keeps the formula's arrays in device memory, where all its lanes see them.
#pragma once

#include "cuda/kernels/evaluate.cuh"
#include "portable/numeric/convolution.hpp"

namespace swarmfit::gpu {

__device__ __forceinline__ int own_lane() { return static_cast<int>(threadIdx.x % kWarp); }

template <class Real>
__device__ __forceinline__ Real warp_total(Real mine) {
  return agree(add_lanes(Sum<Real>{mine}, kWarp).value, kWarp);
}

// Out of line, since a Jacobian has one for each parameter.
template <int kCount, class Real>
__device__ __noinline__ void convolve_in_warp(const Real* u, const Real* v, Real* result) {
  const int lane = own_lane();
  const auto exists = [lane](int k) { return static_cast<Uint32>(k + lane) < Uint32{kCount}; };
  convolve<kWarp, Real>(
      kCount, [u](int m) { return u[m]; }, [&](int k) { return exists(k) ? v[k + lane] : Real(0); },
      [&](int k, Real sum) {
        if (exists(k)) result[k + lane] = sum;
      });
  __syncwarp();
}

template <int kCount, class Real>
__device__ __forceinline__ void running_sum_in_warp(const Real* terms, Real* result) {
  if (own_lane() == 0) running_sum(terms, result, kCount);
  __syncwarp();
}

// `scratch` has room for the arrays of each warp of the grid.
template <class Real, class Formula>
__device__ __forceinline__ void evaluate_whole_curves(const Batch<Real>& batch, Real* scratch) {
  const Index warp = thread_number() / kWarp;
  const Index warps = Index{gridDim.x} * (blockDim.x / kWarp);
  for (Index owner = warp; owner < Index{batch.swarms} * batch.particles; owner += warps) {
    const Index swarm = owner / batch.particles;
    if (!takes_part(batch, swarm)) continue;
    const Real known = known_cost(batch, owner);
    const Real cost =
        Formula::cost(batch.constants, batch.rows + swarm * batch.form.row_size(),
                      batch.position + owner * batch.pitch, scratch + warp * Formula::kArraySize);
    __syncwarp();
    keep_if_better(batch, owner, cost, known, own_lane(), kWarp);
  }
}

}  // namespace swarmfit::gpu
