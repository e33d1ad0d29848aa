// One swarm across all blocks, for many iterations in one cooperative launch. The particles stay in
// registers if they fit. Otherwise they pass through once an iteration, 16 bytes an access.
#pragma once

#include "cuda/kernels/cycles.cuh"
#include "cuda/kernels/evaluator.cuh"
#include "cuda/kernels/particle.cuh"
#include "cuda/kernels/reduce.cuh"

namespace swarmfit::gpu {

// The barrier that ends an iteration, and the choice of the leader. Usually nobody beats the
// leader, and then the meeting is one atomic addition and its echo.
template <class Job>
class Election {
 public:
  using Real = typename Job::Real;

  __device__ explicit Election(const Meeting<Real>& meeting) : meeting_(meeting) {}

  // `best()` gives this thread's share of the point that `mine` names.
  template <class Best>
  __device__ __forceinline__ void hold(const Candidate<Real>& mine, const Best& best,
                                       Candidate<Real>& leader, Slice<Job>& guide) {
    const int turn = held_ % 2;
    Candidate<Real>* candidates = meeting_.candidates + turn * gridDim.x;
    Real* positions = meeting_.positions + turn * gridDim.x * kPitch;

    const bool challenges = __syncthreads_or(beats(mine, leader)) != 0;
    if (challenges) {
      const Candidate<Real> champion = block_best(mine);
      if (mine.particle == champion.particle) {
        best().template store<kPitch>(positions, blockIdx.x);
        if (Slice<Job>::lane() == 0) candidates[blockIdx.x] = champion;
      }
      __syncthreads();
    }
    const bool contested = threadIdx.x == 0 && meet(turn, challenges);
    ++held_;
    if (__syncthreads_or(contested) == 0) return;

    // Entries from earlier meetings have lost already, and cannot win now.
    for (unsigned block = threadIdx.x % kWarp; block < gridDim.x; block += kWarp) {
      leader = better(leader, candidates[block]);
    }
    leader = warp_best(leader);
    guide.template load<kPitch>(positions, leader.particle / kTeams % gridDim.x);
  }

 private:
  static constexpr int kPitch = Job::shape().pitch;
  static constexpr int kTeams = Job::shape().teams();

  // Waits for all blocks, and tells whether any of them challenged.
  __device__ __forceinline__ bool meet(int turn, bool challenges) {
    unsigned long long* counter = meeting_.counters + turn;
    if (challenges) __threadfence();
    atomicAdd(counter, challenges ? 1ULL << 32U | 1U : 1U);

    const unsigned everyone = (held_ / 2 + 1) * gridDim.x;
    unsigned long long seen = 0;
    do {
      seen = *static_cast<volatile unsigned long long*>(counter);
    } while (static_cast<unsigned>(seen) < everyone);

    const auto total = static_cast<unsigned>(seen >> 32U);
    const bool contested = total != challenges_before_last_;
    challenges_before_last_ = challenges_last_;
    challenges_last_ = total;
    if (contested) __threadfence();
    return contested;
  }

  Meeting<Real> meeting_;
  int held_ = 0;
  unsigned challenges_last_ = 0;
  unsigned challenges_before_last_ = 0;
};

template <class Job>
__device__ __forceinline__ void advance_across_grid(const Batch<typename Job::Real>& batch,
                                                    const Meeting<typename Job::Real>& meeting,
                                                    typename Job::Real* shared, int iterations) {
  using Real = typename Job::Real;
  constexpr Shape kShape = Job::shape();
  constexpr bool kResident = kShape.kernel == Kernel::grid;
  constexpr int kTeams = kShape.teams();

  const int team = Team<kShape.lanes>::number();
  const int first = static_cast<int>(blockIdx.x) * kTeams + team;
  const int teams = static_cast<int>(gridDim.x) * kTeams;
  const int passes = (batch.particles - 1) / teams + 1;
  const int last = batch.particles - 1;  // teams beyond it keep the shuffles company

  Progress<Real> progress = batch.progress[0];
  if (!progress.running()) return;
  const Evaluator<Job> cost_of(batch, batch.rows, shared + team * kShape.shared_pitch());
  const Stream stream = batch.stream(0);
  Election<Job> election(meeting);
  Particle<Job> particle(batch);
  Slice<Job> guide;
  guide.template load<kShape.pitch>(batch.leaders, 0);
  if (kResident && first <= last) particle.load(batch, first);

  CycleCounter<kShape.counts_cycles> cycles;
  for (int i = 0; i < iterations && progress.running(); ++i) {
    const int iteration = progress.iteration + 1;
    auto mine = Candidate<Real>::none();
    for (int pass = 0; pass < (kResident ? 1 : passes); ++pass) {
      // Going back and forth starts each iteration on what the last one left in the cache.
      const int step = kResident ? 0 : iteration % 2 == 0 ? pass : passes - 1 - pass;
      const int number = first + step * teams;
      const bool exists = number <= last;
      const bool at_best = !kResident && exists && i > 0 && batch.at_best[number];
      if (!kResident && exists) particle.load(batch, number, at_best);
      particle.fly(batch.motion, iteration, Particle<Job>::draws(stream, number, iteration), guide);
      if (!kResident && exists) particle.store_motion(batch, number);
      cycles.lap(kMove);
      const bool improved = particle.remember(cost_of(particle.position));
      cycles.lap(kEvaluate);
      if (!exists) continue;
      if (!kResident && improved) particle.store_best(batch, number);
      // Writing a new best thus costs no traffic: it saves a read in the next iteration.
      if (!kResident && Slice<Job>::lane() == 0) batch.at_best[number] = improved;
      mine = better(mine, {particle.best_cost, number});
    }

    const auto best = [&] {
      if (!kResident) particle.best.template load<kShape.pitch>(batch.best, mine.particle);
      return particle.best;
    };
    Candidate<Real> leader = progress.leader;
    election.hold(mine, best, leader, guide);
    progress.finish_iteration(leader, batch.stop);
    cycles.lap(kReduce);
  }
  cycles.add_to(batch.cycles);

  if (kResident && first <= last) {
    particle.store_motion(batch, first);
    particle.store_best(batch, first);
  }
  if (first == 0) guide.template store<kShape.pitch>(batch.leaders, 0);
  if (first == 0 && Slice<Job>::lane() == 0) batch.progress[0] = progress;
}

}  // namespace swarmfit::gpu
