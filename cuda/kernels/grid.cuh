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

// The particles of one team: `first`, and when streaming one more in each pass of the whole grid.
// A team beyond the last particle only keeps the shuffles company.
template <class Job>
class Share {
 public:
  using Real = typename Job::Real;
  using Counter = CycleCounter<Job::shape().counts_cycles>;

  __device__ Share(const Batch<Real>& batch, Real* shared)
      : batch_(batch),
        stream_(batch.stream(0)),
        cost_of_(batch, batch.rows, shared + team() * Job::shape().shared_pitch()),
        particle_(batch) {
    if (kResident && first() < batch.particles) particle_.load(batch, first());
  }

  __device__ static int first() { return static_cast<int>(blockIdx.x) * kTeams + team(); }

  // Returns the best of them.
  __device__ __forceinline__ Candidate<Real> iterate(int iteration, const Slice<Job>& guide,
                                                     Counter& cycles) {
    if constexpr (kResident) {
      fly(first(), iteration, guide, cycles);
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

  __device__ __forceinline__ void fly(int number, int iteration, const Slice<Job>& guide,
                                      Counter& cycles) {
    particle_.fly(batch_.motion, iteration, Particle<Job>::draws(stream_, number, iteration),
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
      fly(number, iteration, guide, cycles);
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
                                                    const Meeting<Real>& meeting, Real* shared,
                                                    int iterations) {
  constexpr int kPitch = Job::shape().pitch;
  Progress<Real> progress = batch.progress[0];
  if (!progress.running()) return;
  Share<Job> share(batch, shared);
  Election<Job> election(meeting);
  Slice<Job> guide;
  guide.template load<kPitch>(batch.leaders, 0);

  typename Share<Job>::Counter cycles;
  for (int i = 0; i < iterations && progress.running(); ++i) {
    const Candidate<Real> mine = share.iterate(progress.iteration + 1, guide, cycles);
    Candidate<Real> leader = progress.leader;
    election.hold(mine, [&] { return share.best_of(mine.particle); }, leader, guide);
    progress.finish_iteration(leader, batch.stop);
    cycles.lap(kReduce);
  }
  cycles.add_to(batch.cycles);

  share.store();
  if (Share<Job>::first() != 0) return;
  guide.template store<kPitch>(batch.leaders, 0);
  if (Slice<Job>::lane() == 0) batch.progress[0] = progress;
}

}  // namespace swarmfit::gpu
