// How many descents a row of a table gets. A sample of the rows is searched thoroughly first, and
// what those needed sets the demands on all.
#pragma once

#include <span>

#include "apps/minimize/each/setup.hpp"
#include "problem/doubt.hpp"
#include "problem/effort.hpp"

namespace swarmfit::each {

struct Demands {
  int least = 0;       // the descents of every row that does not reach the goal
  int patience = 0;    // those of a row whose best is not confirmed
  int confirming = 0;  // the independent descents that must agree, unless all do
  bool expects_goal = false;

  // How many a row should have had in all, by what it has found so far.
  [[nodiscard]] int wanted(const Effort& effort, bool is_feasible) const;
  // Of a row that has ended with a feasible point.
  [[nodiscard]] Doubt doubt(const Effort& effort, const Settings& settings) const;
};

// The rows of the trial. With 0 there is none, and all rows are searched thoroughly.
std::size_t trial_rows(const Setup& setup);
Demands thorough_demands(const Setup& setup);
Demands demands_after_trial(const Setup& setup, std::span<const Effort> trial);

}  // namespace swarmfit::each
