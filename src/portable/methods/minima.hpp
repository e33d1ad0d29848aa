// The plain data of a swarm of minima, as every back end sees it. A particle's position is a local
// minimum: it proposes a point, descends from there, and keeps the better of the two. That is basin
// hopping (Wales and Doye, 1997), with a swarm's neighbours as a further source of proposals.
#pragma once

#include "portable/numeric/random.hpp"

namespace swarmfit::inline methods {

// The history of a descent. More pairs save few steps, and these still fit in a GPU's registers.
inline constexpr int kDescentPairs = 4;
inline constexpr int kDescentVectors = 3 + 2 * kDescentPairs;

// Costs that differ by less than this share are the same to a search in that precision.
template <class Real>
inline constexpr Real kResolution = sizeof(Real) == 4 ? 1e-7 : 1e-10;
// A new minimum counts as a gain if it is lower by so many times that.
inline constexpr int kLeastGain = 20;

// The sizes of a merit function's program. It reads a point and a row, and adds to its results.
// Without constraints the merit is the cost, and with them it is the augmented Lagrangian.
struct MeritForm {
  int dimensions;
  int constraints;
  // For a table of problems: see rows.hpp.
  bool is_for_rows = false;
  int columns = 0;

  // The row is the penalty, the table's columns, and then the multipliers.
  static constexpr int kPenalty = 0;
  static constexpr int kColumns = 1;
  [[nodiscard]] SWARMFIT_MATH constexpr int multipliers() const { return kColumns + columns; }
  [[nodiscard]] SWARMFIT_MATH constexpr int row_size() const { return multipliers() + constraints; }

  // The results are the gradient, the merit, the gap and the next multipliers. The gap is about
  // what the merit would rise by with those, and is 0 at a solution.
  [[nodiscard]] SWARMFIT_MATH constexpr int merit() const { return dimensions; }
  [[nodiscard]] SWARMFIT_MATH constexpr int gap() const { return dimensions + 1; }
  [[nodiscard]] SWARMFIT_MATH constexpr int next_multipliers() const { return dimensions + 2; }
  // For a table, the two numbers of a `RowScore` follow.
  [[nodiscard]] SWARMFIT_MATH constexpr int cost() const {
    return next_multipliers() + constraints;
  }
  [[nodiscard]] SWARMFIT_MATH constexpr int miss() const { return cost() + 1; }
  [[nodiscard]] SWARMFIT_MATH constexpr int result_size() const {
    return is_for_rows ? miss() + 1 : cost();
  }

  // A particle's vectors are its minimum, the point that its descent has reached, and that
  // descent's multipliers. Points are in the unit box.
  [[nodiscard]] SWARMFIT_MATH constexpr int vectors_size() const {
    return 2 * dimensions + constraints;
  }
};

// Maps the unit interval to one coordinate.
template <class Real>
struct UnitAxis {
  Real lower;
  Real upper;
  Real period;  // as a share of the range, or 0
};

// The kinds of proposal: see hopping.hpp. All but the last compete for shares.
enum Hop : unsigned char { kKick, kRedraw, kBorrow, kPull, kScatter };
inline constexpr int kHops = kScatter;

struct PausedDescent {
  int steps = -1;  // negative if there is none
  double length = 0;
  double penalty = 0;
  double last_gap = 0;
};

struct Particle {
  double cost = infinity<double>();  // of its minimum
  Uint32 hops = 0;                   // the proposals so far; it picks the draws
  int stale = 0;                     // those since the last one that gained
  int hop = kScatter;                // the kind of the latest
  float reach = 0.06F;               // of its kicks, as a share of the range
  PausedDescent descent{};

  // By the kind of proposal, since the host last cleared them.
  Array<int, kHops> wins{};
  Array<int, kHops> evaluations{};
};

struct Population {
  Particle* particles;
  double* vectors;
};

// What the particles go by for a number of epochs. In an epoch each particle makes the same number
// of evaluations, and sees its neighbours as they stood at the start.
struct MinimaRules {
  Stream stream;
  int particles;
  int island;  // so many consecutive particles form a ring, and see no others
  int evaluations;
  int longest_descent;
  Array<float, kHops> shares;  // of the proposals; they add up to 1
  float reach_rate;            // how fast a particle adapts its reach
};

// What a back end is asked to do. It updates the population in place.
struct MinimaBatch {
  MinimaRules rules;
  Population population;
  int epochs;
};

}  // namespace swarmfit::inline methods
