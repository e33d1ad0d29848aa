// The neighbouring threads that share one particle.
#pragma once

#include "cuda/kernels/reduce.cuh"

namespace swarmfit::gpu {

// Where teams do not fill a warp, the threads left over join its last team, with nothing to do.
template <int kLanes>
struct Team {
  // In its block.
  __device__ static int number() {
    if constexpr (kFillsWarp) return thread() / kLanes;
    return thread() / kWarp * kPerWarp + in_warp();
  }

  __device__ static int lane() {
    if constexpr (kFillsWarp) return static_cast<int>(threadIdx.x % kLanes);
    return thread() % kWarp < kPerWarp * kLanes ? thread() % kWarp % kLanes : kBeyondAllWork;
  }

  // `finish` of the sum of the lanes' tallies, the same in every lane.
  template <class Tally, class Finish>
  __device__ __forceinline__ static auto total(const Tally& mine, const Finish& finish) {
    if constexpr (kLanes == 1) {
      return finish(mine);
    } else if constexpr (kFillsWarp && kLanes > 8) {
      return agree(finish(add_lanes(mine, kLanes)), kLanes);
    } else {
      // A few independent shuffles take less time than a chain of fewer.
      const int first = in_warp() * kLanes;
      Tally sum = from_lane(mine, first);
      SWARMFIT_UNROLL
      for (int i = 1; i < kLanes; ++i) sum.add(from_lane(mine, first + i));
      return finish(sum);
    }
  }

 private:
  static constexpr int kPerWarp = kWarp / kLanes;
  static constexpr bool kFillsWarp = kWarp % kLanes == 0;
  static constexpr int kBeyondAllWork = 1 << 24;

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  __device__ static int in_warp() { return min(thread() % kWarp / kLanes, kPerWarp - 1); }
};

}  // namespace swarmfit::gpu
