// The search of a table's rows in one kernel, with the teams of the swarm of minima. A team takes
// task after task until none is left: see portable/methods/row_search.hpp.
#pragma once

#include "cuda/kernels/minima.cuh"
#include "portable/methods/row_search.hpp"

namespace swarmfit::gpu {

template <int kLanes>
struct TeamQueue {
  int* taken;

  // The warp's other teams may be elsewhere, so the shuffle names only this team's lanes.
  __device__ int take() const {
    const unsigned lane = threadIdx.x % 32;
    const unsigned team = (0xFFFFFFFFU >> (32 - kLanes)) << (lane / kLanes * kLanes);
    const int task = lane % kLanes == 0 ? atomicAdd(taken, 1) : 0;
    return kLanes == 1 ? task : __shfl_sync(team, task, 0, kLanes);
  }

  // The shuffles of a step need the whole warp, so a team without a task steps along.
  __device__ static bool any(bool is_busy) { return __any_sync(0xFFFFFFFFU, is_busy) != 0; }
};

template <class Merit>
__device__ __forceinline__ void run_rows(const RowsLaunch<double>& launch) {
  with_team<Merit>(launch.data, launch.spill, [&](LaneTeam<Merit>& lanes) {
    TeamQueue<Merit::shape().lanes> queue{launch.taken};
    RowSearch(lanes, queue, launch.batch).run();
  });
}

}  // namespace swarmfit::gpu
