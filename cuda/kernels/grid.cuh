// The kernels for one swarm that spans all blocks, for many iterations in one cooperative launch.
// The particles stay in registers if they fit. Otherwise each iteration streams them from device
// memory, 16 bytes at a time.
#pragma once

#include "cuda/kernels/cycles.cuh"
#include "cuda/kernels/evaluator.cuh"
#include "cuda/kernels/particle.cuh"
#include "cuda/kernels/reduce.cuh"

namespace swarmfit::gpu {

// The barrier that ends an iteration, and the choice of the leader. Usually no block beats the
// leader. Then each only adds to a counter, and waits for the others to do so.
template <class Job>
class GridReduction {
 public:
  using Real = typename Job::Real;

  __device__ explicit GridReduction(const Exchange<Real>& exchange) : exchange_(exchange) {}

  // `best()` gives this thread's part of the point that `mine` names.
  template <class Best>
  __device__ __forceinline__ void find_leader(const Candidate<Real>& mine, const Best& best,
                                              Candidate<Real>& leader, Slice<Job>& guide) {
    const int turn = rounds_ % 2;
    Candidate<Real>* candidates = exchange_.candidates + turn * gridDim.x;
    Real* positions = exchange_.positions + turn * gridDim.x * kPitch;

    const bool has_new_best = __syncthreads_or(beats(mine, leader)) != 0;
    if (has_new_best) {
      const Candidate<Real> of_block = block_best(mine);
      if (mine.particle == of_block.particle) {
        best().template store<kPitch>(positions, blockIdx.x);
        if (Slice<Job>::lane() == 0) candidates[blockIdx.x] = of_block;
      }
      __syncthreads();
    }
    const bool contested = threadIdx.x == 0 && barrier(turn, has_new_best);
    ++rounds_;
    if (__syncthreads_or(contested) == 0) return;

    // A block without a new best has left an old entry. That cannot beat the current leader.
    for (unsigned block = threadIdx.x % kWarp; block < gridDim.x; block += kWarp) {
      leader = better(leader, candidates[block]);
    }
    leader = warp_best(leader);
    guide.template load<kPitch>(positions, leader.particle / kTeams % gridDim.x);
  }

 private:
  static constexpr int kPitch = Job::shape().pitch;
  static constexpr int kTeams = Job::shape().teams();

  // Waits for all blocks, and tells whether any of them has a new best.
  __device__ __forceinline__ bool barrier(int turn, bool has_new_best) {
    unsigned long long* counter = exchange_.counters + turn;
    if (has_new_best) __threadfence();
    atomicAdd(counter, has_new_best ? 1ULL << 32U | 1U : 1U);

    const unsigned everyone = (rounds_ / 2 + 1) * gridDim.x;
    unsigned long long seen = 0;
    do {
      seen = *static_cast<volatile unsigned long long*>(counter);
    } while (static_cast<unsigned>(seen) < everyone);

    const auto total = static_cast<unsigned>(seen >> 32U);
    const bool contested = total != new_bests_before_last_;
    new_bests_before_last_ = new_bests_last_;
    new_bests_last_ = total;
    if (contested) __threadfence();
    return contested;
  }

  Exchange<Real> exchange_;
  int rounds_ = 0;
  unsigned new_bests_last_ = 0;
  unsigned new_bests_before_last_ = 0;
};

// The particles of one team of lanes: `first`, and when streaming one more in each pass of the
// whole grid. A team beyond the last particle still runs, because shuffles need the whole warp.
template <class Job>
class TeamParticles {
 public:
  using Real = typename Job::Real;
  using Counter = CycleCounter<Job::shape().counts_cycles>;

  __device__ TeamParticles(const Batch<Real>& batch, Real* shared)
      : batch_(batch),
        stream_(batch.stream(0)),
        cost_of_(batch, batch.rows, shared + team() * Job::shape().shared_pitch()),
        particle_(batch) {
    if (kResident && first() < batch.particles) particle_.load(batch, first());
  }

  __device__ static int first() { return static_cast<int>(blockIdx.x) * kTeams + team(); }

  // Moves and evaluates them, and returns the best.
  __device__ __forceinline__ Candidate<Real> iterate(int iteration, const Slice<Job>& guide,
                                                     Counter& cycles) {
    if constexpr (kResident) {
      follow(first(), iteration, guide, cycles);
      particle_.remember(cost_of_(particle_.position));
      cycles.lap(kEvaluate);
      return first() < batch_.particles ? Candidate<Real>{particle_.best_cost, first()}
                                        : Candidate<Real>::none();
    } else {
      return stream_through(iteration, guide, cycles);
    }
  }

  __device__ __forceinline__ Slice<Job> best_of(int number) {
    if (!kResident) particle_.best.template load<Job::shape().pitch>(batch_.best, number);
    return particle_.best;
  }

  __device__ __forceinline__ void store() const {
    if (!kResident || first() >= batch_.particles) return;
    particle_.store_motion(batch_, first());
    particle_.store_best(batch_, first());
  }

 private:
  static constexpr bool kResident = Job::shape().kernel == Kernel::grid;
  static constexpr int kTeams = Job::shape().teams();

  __device__ static int team() { return Team<Job::shape().lanes>::number(); }

  __device__ __forceinline__ void follow(int number, int iteration, const Slice<Job>& guide,
                                         Counter& cycles) {
    particle_.follow(batch_.motion, iteration, Particle<Job>::draws(stream_, number, iteration),
                     guide);
    cycles.lap(kMove);
  }

  __device__ __forceinline__ Candidate<Real> stream_through(int iteration, const Slice<Job>& guide,
                                                            Counter& cycles) {
    const int teams = static_cast<int>(gridDim.x) * kTeams;
    const int passes = (batch_.particles - 1) / teams + 1;
    auto best = Candidate<Real>::none();
    for (int pass = 0; pass < passes; ++pass) {
      // Going back and forth starts each iteration on what the last one left in the cache.
      const int number = first() + (iteration % 2 == 0 ? pass : passes - 1 - pass) * teams;
      const bool exists = number < batch_.particles;
      if (exists) particle_.load(batch_, number, marked_ && batch_.at_best[number]);
      follow(number, iteration, guide, cycles);
      if (exists) particle_.store_motion(batch_, number);
      const bool improved = particle_.remember(cost_of_(particle_.position));
      cycles.lap(kEvaluate);
      if (!exists) continue;
      // Writing a new best costs no traffic overall: it saves a read in the next iteration.
      if (improved) particle_.store_best(batch_, number);
      if (Slice<Job>::lane() == 0) batch_.at_best[number] = improved;
      best = better(best, {particle_.best_cost, number});
    }
    marked_ = true;
    return best;
  }

  const Batch<Real>& batch_;
  Stream stream_;
  Evaluator<Job> cost_of_;
  Particle<Job> particle_;
  bool marked_ = false;
};

template <class Job, class Real>
__device__ __forceinline__ void advance_across_grid(const Batch<Real>& batch,
                                                    const Exchange<Real>& exchange, Real* shared,
                                                    int iterations) {
  constexpr int kPitch = Job::shape().pitch;
  Progress<Real> progress = batch.progress[0];
  if (!progress.running()) return;
  TeamParticles<Job> particles(batch, shared);
  GridReduction<Job> reduction(exchange);
  Slice<Job> guide;
  guide.template load<kPitch>(batch.leaders, 0);

  typename TeamParticles<Job>::Counter cycles;
  for (int i = 0; i < iterations && progress.running(); ++i) {
    const Candidate<Real> mine = particles.iterate(progress.iteration + 1, guide, cycles);
    Candidate<Real> leader = progress.leader;
    reduction.find_leader(mine, [&] { return particles.best_of(mine.particle); }, leader, guide);
    progress.finish_iteration(leader, batch.stop);
    cycles.lap(kReduce);
  }
  cycles.add_to(batch.cycles);

  particles.store();
  if (TeamParticles<Job>::first() != 0) return;
  guide.template store<kPitch>(batch.leaders, 0);
  if (Slice<Job>::lane() == 0) batch.progress[0] = progress;
}

}  // namespace swarmfit::gpu
