// The kernel for swarms that fit in a block, where they stay in registers for the whole call. An
// iteration has one barrier and no traffic to device memory. Large batches use one thread for each
// particle. A lone swarm uses several, which shortens each iteration.
#pragma once

#include "cuda/kernels/cycles.cuh"
#include "cuda/kernels/evaluator.cuh"
#include "cuda/kernels/particle.cuh"
#include "cuda/kernels/reduce.cuh"
#include "portable/methods/topology.hpp"

namespace swarmfit::gpu {

// The bests of a swarm's particles in shared memory. There are two copies, used in turn, so that no
// warp overwrites what a slower one is still reading.
template <class Job>
class SharedBests {
 public:
  using Real = typename Job::Real;

  // `slot` is the swarm's place in its block.
  __device__ SharedBests(Real* memory, int slot)
      : bests_(memory + slot * kParticles * kPitch),
        costs_(memory + 2 * kBests + slot * 2 * kCosts) {}

  __device__ static constexpr int size() { return 2 * (kBests + Job::shape().swarms * kCosts); }

  __device__ __forceinline__ void post(int turn, int number, const Particle<Job>& particle) const {
    particle.best.template store<kPitch>(bests_ + turn * kBests, number);
    if (Slice<Job>::lane() == 0) costs_[turn * kCosts + number] = particle.best_cost;
  }

  __device__ __forceinline__ Slice<Job> best_of(int turn, int number) const {
    Slice<Job> best;
    best.template load<kPitch>(bests_ + turn * kBests, number);
    return best;
  }

  __device__ __forceinline__ const Real* costs(int turn) const {
    return static_cast<const Real*>(__builtin_assume_aligned(costs_ + turn * kCosts, 16));
  }

  // Every warp finds it for itself, which saves a second barrier.
  __device__ __forceinline__ Candidate<Real> leader(int turn) const {
    if constexpr (Job::shape().swarms == 1) {
      const int lane = static_cast<int>(threadIdx.x % kWarp);
      auto best = Candidate<Real>::none();
      if (lane < kParticles) best = {costs(turn)[lane], lane};
      for (int p = lane + kWarp; p < kParticles; p += kWarp)
        best = better(best, {costs(turn)[p], p});
      return warp_best(best);
    } else {
      // Swarms straddle warps here, so each thread reads all of its swarm's costs.
      Candidate<Real> best{costs(turn)[0], 0};
      SWARMFIT_UNROLL
      for (int p = 1; p < kParticles; ++p) {
        if (improves(costs(turn)[p], best.cost)) best = {costs(turn)[p], p};
      }
      return best;
    }
  }

 private:
  static constexpr int kParticles = Job::shape().particles;
  static constexpr int kPitch = Job::shape().shared_pitch();
  static constexpr int kBests = Job::shape().shared_bests();
  static constexpr int kCosts = Job::shape().shared_costs();

  Real* bests_;
  Real* costs_;
};

// Keeps the compiler from putting off the draws until they are used.
template <int kQuads>
__device__ __forceinline__ auto computed_now(Array<Array<Uint32, kQuad>, kQuads> words) {
  SWARMFIT_UNROLL
  for (int i = 0; i < kQuads * kQuad; ++i) asm volatile("" : "+r"(words[i / kQuad][i % kQuad]));
  return words;
}

template <class Job>
__device__ __forceinline__ void advance_in_block(const Batch<typename Job::Real>& batch,
                                                 typename Job::Real* shared, int iterations) {
  using Real = typename Job::Real;
  constexpr Shape kShape = Job::shape();
  constexpr int kRowSize = kShape.form.row_size();

  // Spare threads repeat the work of the last particle, and write nothing.
  const int team = Team<kShape.lanes>::number();
  const int first_swarm = static_cast<int>(blockIdx.x) * kShape.swarms;
  const int swarms = min(kShape.swarms, batch.swarms - first_swarm);
  const bool owner = team < swarms * kShape.particles;
  const int slot = kShape.swarms == 1 ? 0 : min(team / kShape.particles, swarms - 1);
  const int number = min(team - slot * kShape.particles, kShape.particles - 1);
  const Index swarm = first_swarm + slot;
  const Index which = swarm * kShape.particles + number;

  Progress<Real> progress = batch.progress[swarm];
  const bool takes_part = progress.running();
  if (__syncthreads_or(takes_part) == 0) return;

  const SharedBests<Job> bests(shared + kShape.shared_stages(), slot);
  Real* rows = shared + kShape.shared_stages() + SharedBests<Job>::size();
  for (int i = static_cast<int>(threadIdx.x); i < swarms * kRowSize; i += kShape.threads) {
    rows[i] = batch.rows[static_cast<Index>(first_swarm) * kRowSize + i];
  }
  Particle<Job> particle(batch);
  particle.load(batch, which);
  int turn = 0;
  if (owner) bests.post(turn, number, particle);
  __syncthreads();

  const Evaluator<Job> cost_of(batch, rows + slot * kRowSize,
                               shared + team * kShape.shared_pitch());
  const Stream stream = batch.stream(swarm);
  // A lone swarm makes the next draws while it waits for the evaluation. A batch has other warps to
  // fill that wait, and needs the registers.
  constexpr bool kDrawsAhead = kShape.lanes > 1;
  auto words = Particle<Job>::draws(stream, number, progress.iteration + 1);

  CycleCounter<kShape.counts_cycles> cycles;
  for (int i = 0; i < iterations; ++i) {
    const bool running = progress.running();
    if constexpr (kShape.swarms == 1) {
      if (!running) break;
    } else if (i % 16 == 15 && __syncthreads_or(running) == 0) {
      break;
    }
    if (running) {
      const int iteration = progress.iteration + 1;
      const int guide =
          Neighbourhood({kShape.topology, kShape.particles, stream, iteration}, number)
              .guide(bests.costs(turn), progress.leader.particle);
      if (!kDrawsAhead) words = Particle<Job>::draws(stream, number, iteration);
      particle.follow(batch.motion, iteration, words, bests.best_of(turn, guide));
      cycles.lap(kMove);
      particle.remember(cost_of(particle.position));
      if (kDrawsAhead) words = computed_now(Particle<Job>::draws(stream, number, iteration + 1));
      cycles.lap(kEvaluate);
      turn ^= 1;
      if (owner) bests.post(turn, number, particle);
    }
    // The leader is searched for only if some particle has beaten it. Spare threads may vote too,
    // because they have the same cost as the particle that they repeat.
    const bool contested =
        __syncthreads_or(beats({particle.best_cost, number}, progress.leader)) != 0;
    if (running)
      progress.finish_iteration(contested ? bests.leader(turn) : progress.leader, batch.stop);
    cycles.lap(kReduce);
  }
  cycles.add_to(batch.cycles);

  if (!owner || !takes_part) return;
  particle.store_motion(batch, which);
  particle.store_best(batch, which);
  if (number == progress.leader.particle) {
    particle.best.template store<kShape.pitch>(batch.leaders, swarm);
    if (Slice<Job>::lane() == 0) batch.progress[swarm] = progress;
  }
}

}  // namespace swarmfit::gpu
