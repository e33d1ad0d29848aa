// Tables of problems, and what any back end must do with their rows.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "apps/minimize/each/setup.hpp"
#include "backends/row_backend.hpp"
#include "tests/support/formulas.hpp"

namespace swarmfit::test {

using RowColumns = std::map<std::string, std::vector<double>>;

// So many numbers, evenly spread but not in order. Each `kind` has another order.
std::vector<double> spread_over(double min, double max, int count, int kind = 0);

// It points into the columns.
each::TableInput input_of(const RowColumns& columns);
Solved solve_rows(const formula::FormulaProblem& problem, const RowColumns& columns,
                  const Settings& settings);

// Formulas of awkward sizes, with loops, constraints and integers. They use the columns a and b.
std::vector<formula::FormulaProblem> row_problems();

// A few steps must end where the reference's do, and whole descents at the formula's own cost. A
// task must give the same bits in any batch.
using MakeRowBackend = std::function<std::unique_ptr<backends::RowBackend>(const MeritProblem&)>;
void expect_rows_like_reference(const formula::FormulaProblem& problem, const MakeRowBackend& make);

}  // namespace swarmfit::test
