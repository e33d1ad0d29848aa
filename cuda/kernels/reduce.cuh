// Parallel reductions: shuffles within a warp, then shared memory within a block.
#pragma once

#include "cuda/kernels/batch.hpp"
#include "portable/methods/ranking.hpp"

namespace swarmfit::gpu {

inline constexpr unsigned kWholeWarp = 0xFFFFFFFFU;

// Any plain value from another lane, a word at a time.
template <class T>
__device__ __forceinline__ T from_lane(const T& value, int lane) {
  Array<int, sizeof(T) / sizeof(int)> words;
  memcpy(&words, &value, sizeof(T));
  SWARMFIT_UNROLL
  for (int& word : words.items) word = __shfl_sync(kWholeWarp, word, lane);
  T result;
  memcpy(&result, &words, sizeof(T));
  return result;
}

template <class T>
__device__ __forceinline__ T from_partner(const T& value, int distance) {
  return from_lane(value, static_cast<int>(threadIdx.x % kWarp) ^ distance);
}

// Adds up each group of `lanes` neighbouring threads, a power of two.
template <class Tally>
__device__ __forceinline__ Tally add_lanes(Tally tally, int lanes) {
  SWARMFIT_UNROLL
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    tally.add(from_partner(tally, distance));
  }
  return tally;
}

// Fused operations may round a sum differently in each lane, so one lane's value holds for all.
template <class Real>
__device__ __forceinline__ Real agree(Real value, int lanes) {
  return lanes == 1 ? value : __shfl_sync(kWholeWarp, value, 0, lanes);
}

#if __CUDA_ARCH__ >= 800

// Maps a number's bits to an integer of the same order, and back.
__device__ __forceinline__ int ordered(int bits) { return bits ^ ((bits >> 31) & 0x7FFFFFFF); }

__device__ __forceinline__ float warp_least(float x) {
  return __int_as_float(ordered(__reduce_min_sync(kWholeWarp, ordered(__float_as_int(x)))));
}

__device__ __forceinline__ double warp_least(double x) {
  const int high = __double2hiint(x);
  const int least_high = ordered(__reduce_min_sync(kWholeWarp, ordered(high)));
  const int flip = least_high >> 31;
  const unsigned low = high == least_high ? __double2loint(x) ^ flip : ~0U;
  return __hiloint2double(least_high, static_cast<int>(__reduce_min_sync(kWholeWarp, low)) ^ flip);
}

template <class Real>
__device__ __forceinline__ Candidate<Real> warp_best(const Candidate<Real>& mine) {
  const Real least = warp_least(mine.cost);
  const int particle = mine.cost == least ? mine.particle : Candidate<Real>::none().particle;
  return {least, __reduce_min_sync(kWholeWarp, particle)};
}

#else

template <class Real>
__device__ __forceinline__ Candidate<Real> warp_best(Candidate<Real> mine) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    mine = better(mine, from_partner(mine, distance));
  }
  return mine;
}

#endif

// All threads of the block call it, and all get the result. Calls must be a barrier apart.
template <class Real>
__device__ __forceinline__ Candidate<Real> block_best(const Candidate<Real>& mine) {
  __shared__ Array<Candidate<Real>, kWarp> of_warps;
  const int lane = static_cast<int>(threadIdx.x % kWarp);
  const Candidate<Real> of_warp = warp_best(mine);
  if (lane == 0) of_warps[static_cast<int>(threadIdx.x / kWarp)] = of_warp;
  __syncthreads();
  const auto warps = static_cast<int>(blockDim.x / kWarp);
  return warp_best(lane < warps ? of_warps[lane] : Candidate<Real>::none());
}

}  // namespace swarmfit::gpu
