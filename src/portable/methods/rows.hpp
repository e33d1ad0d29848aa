// The plain data of a table of problems, as every back end sees it. The problems share a merit
// function, and each has its own row of constants. All of it is in float64.
#pragma once

#include "portable/numeric/random.hpp"

namespace swarmfit::inline methods {

// How good a point is. Both numbers are infinite until one is found.
struct RowScore {
  double cost = infinity<double>();
  // By how much the constraints are missed: the worst of them if all are within the tolerance, and
  // otherwise their sum.
  double miss = infinity<double>();

  [[nodiscard]] SWARMFIT_MATH bool is_found() const { return miss < infinity<double>(); }
};

// What all the rows of a job go by.
struct RowRules {
  Seed seed;
  double tolerance;
  double goal;   // a feasible point with this cost or less ends its row's search
  double noise;  // a gain that no descent need go on for, even beside a cost of 0
  // Two costs near 0 agree if they differ by less than the first. Others may differ by a share of
  // their size, but not by more than the second.
  double least_margin;
  double most_margin;
  int longest_descent;
  int longest_task;  // a task begins no descent after so many evaluations
  bool has_start;    // a row's first descent starts at the user's guess

  [[nodiscard]] SWARMFIT_MATH bool is_feasible(RowScore a) const { return a.miss <= tolerance; }
  [[nodiscard]] SWARMFIT_MATH bool is_at_goal(RowScore a) const {
    return is_feasible(a) && a.cost <= goal;
  }

  // Deb's rules, as in `Solution`.
  [[nodiscard]] SWARMFIT_MATH bool beats(RowScore a, RowScore b) const {
    return is_feasible(a) && is_feasible(b) ? a.cost < b.cost : a.miss < b.miss;
  }

  [[nodiscard]] SWARMFIT_MATH double margin(double cost) const {
    constexpr double kShare = 1e-6;
    constexpr double kRounding = 1e-13;
    const double size = magnitude(cost);
    return least_margin + lesser(kShare * size, most_margin) + kRounding * size;
  }

  // Whether two descents ended in the same minimum, as far as their scores can tell.
  [[nodiscard]] SWARMFIT_MATH bool agree(RowScore a, RowScore b) const {
    constexpr double kShareOfMiss = 1e-3;
    if (is_feasible(a) != is_feasible(b) || !a.is_found() || !b.is_found()) return false;
    return is_feasible(a) ? magnitude(a.cost - b.cost) <= margin(b.cost)
                          : magnitude(a.miss - b.miss) <= kShareOfMiss * b.miss;
  }
};

// A series of descents for one row. The row's number and each descent's own number pick the draws.
struct RowTask {
  Uint32 row = 0;
  int first = 0;  // the number of its first descent
  // The most that it may take.
  int descents = 0;
  int evaluations = 0;
  RowScore best{};  // of the row so far

  void serialize(auto& archive) {
    archive(row, first, descents, evaluations, best.cost, best.miss);
  }
};

struct RowOutcome {
  RowScore best{};  // the task's own, if no descent beat that
  int descents = 0;
  int evaluations = 0;
  int found_at = 0;  // the descents that it took to reach a new minimum, or 0 if it reached none
  int agreeing = 0;  // those that reached `best` from a random point

  void serialize(auto& archive) {
    archive(best.cost, best.miss, descents, evaluations, found_at, agreeing);
  }
};

// What a back end is asked to do. Each array has an entry for each task.
struct RowBatch {
  RowRules rules;
  int count;
  const RowTask* tasks;
  const double* columns;
  // In the unit box, and updated in place: the row's best point, or the user's guess with NaN for
  // its gaps.
  double* points;
  bool has_points;  // if not, `points` is only written
  RowOutcome* outcomes;
};

}  // namespace swarmfit::inline methods
