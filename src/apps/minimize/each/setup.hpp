// Everything about a table of problems that is settled before its first search.
#pragma once

#include "apps/minimize/each/row_merit.hpp"
#include "portable/methods/rows.hpp"

namespace swarmfit::each {

struct Setup {
  // Throws InputError and formula::TooLarge.
  Setup(const formula::FormulaProblem& stated, TableReader& reader, const Settings& wishes,
        const formats::Warn& warn);

  [[nodiscard]] const MeritForm& form() const { return merit.problem.form; }
  // Roughly the arithmetic operations in one step of a descent, and in a usual descent.
  [[nodiscard]] double step_work() const;
  [[nodiscard]] double descent_work() const;

  Settings settings;  // the device may stay automatic
  Model model;
  ProblemTable table;
  RowMerit merit;
  RowRules rules{};
  std::vector<double> start;  // in the unit box, with NaN where the user has no guess
  Plan plan;                  // it has the threads and the budgets, and no swarm
};

}  // namespace swarmfit::each
