// A batch of swarms in device memory, as every kernel receives it.
#pragma once

#include "portable/methods/motion.hpp"
#include "portable/methods/progress.hpp"
#include "portable/models/objective.hpp"

namespace swarmfit::gpu {

inline constexpr int kWarp = 32;
using Index = long long;

// Clock cycles in each phase, and the iterations that they were counted over.
enum Phase : unsigned char { kMove, kEvaluate, kReduce, kIterations };
using Cycles = Array<Index, kIterations + 1>;

template <class Real>
struct Batch {
  Form form;
  Motion<Real> motion;
  StopRule<Real> stop;
  Topology topology;
  Boundary boundary;
  int swarms;
  int particles;
  int pitch;  // numbers from one particle to the next
  Seed seed;

  const Interval<Real>* intervals;
  const Real* constants;
  const Real* rows;
  const Uint32* row_numbers;

  Real* position;  // swarm by swarm, particle by particle
  Real* velocity;
  Real* best;
  Real* best_cost;
  Real* leaders;  // a copy of each swarm's best point, `pitch` apart
  Progress<Real>* progress;
  bool* at_best;  // scratch of the stream kernel: whether a particle has just improved
  Cycles* cycles;

  [[nodiscard]] SWARMFIT_MATH Stream stream(Index swarm) const {
    return {seed, row_numbers[swarm]};
  }
};

// What either polish kernel receives of a batch, all in double precision.
struct PolishBatch {
  int swarms;
  int evaluations;
  double most_ms;  // for one row; only a polish that takes long needs to heed it
  const double* constants;
  const double* rows;
  const double* leaders;  // `pitch` apart
  int pitch;
  const int* limits;  // negative for a swarm that was not started
  double* records;
};

// Where the blocks that share one swarm exchange their best particles. Everything is there twice,
// for even and odd iterations, because a fast block writes the next while a slow one still reads
// this one.
template <class Real>
struct Exchange {
  unsigned long long* counters;  // blocks arrived (low half), and with a new best (high half)
  Candidate<Real>* candidates;   // one for each block
  Real* positions;
};

}  // namespace swarmfit::gpu
