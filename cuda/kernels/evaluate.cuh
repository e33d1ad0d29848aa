// The one general kernel that knows the objective. For a formula, NVRTC compiles it.
#pragma once

#include "cuda/kernels/reduce.cuh"

namespace swarmfit::gpu {

__device__ inline Index thread_number() {
  return static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x;
}

template <class Real>
__device__ bool takes_part(const Batch<Real>& batch, Index swarm) {
  return swarm < batch.swarms && batch.progress[swarm].running();
}

template <class Real>
__device__ __forceinline__ Real known_cost(const Batch<Real>& batch, Index owner) {
  return batch.motion.forgets() ? infinity<Real>() : batch.best_cost[owner];
}

template <class Real>
__device__ __forceinline__ void keep_if_better(const Batch<Real>& batch, Index owner, Real cost,
                                               Real known, int lane, int lanes) {
  if (!(improves(cost, known) || batch.motion.forgets())) return;
  for (int d = lane; d < batch.form.dimensions; d += lanes) {
    batch.best[owner * batch.pitch + d] = batch.position[owner * batch.pitch + d];
  }
  if (lane == 0) batch.best_cost[owner] = select(improves(cost, known), cost, known);
}

// `lanes` threads share a particle's terms.
template <class Real, class CostFunction>
__device__ __forceinline__ void evaluate_particles(const Batch<Real>& batch, int lanes) {
  const Form& form = batch.form;
  const int lane = static_cast<int>(threadIdx.x) % lanes;
  const Index owner = thread_number() / lanes;
  const Index swarm = owner / batch.particles;
  const bool active = takes_part(batch, swarm);
  if (!__any_sync(kWholeWarp, active)) return;

  // Threads without a particle work on the first one's data, because shuffles need the whole warp.
  const Real* x = batch.position + (active ? owner * batch.pitch : 0);
  const Real* row = batch.rows + (active ? swarm * form.row_size() : 0);
  const Real known = active ? known_cost(batch, owner) : infinity<Real>();
  const CostFunction objective(form, row, x);
  typename CostFunction::Tally tally;
  for (int i = lane; i < form.terms; i += lanes) {
    tally.add(objective.term(x, i, Strided<Real>{batch.constants + i, form.stride},
                             Strided<Real>{row + form.header + i, form.stride}));
  }
  const Real cost = agree(objective.finish(x, add_lanes(tally, lanes)), lanes);
  __syncwarp();
  if (active) keep_if_better(batch, owner, cost, known, lane, lanes);
}

}  // namespace swarmfit::gpu
