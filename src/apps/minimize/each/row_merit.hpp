// The merit function of a table's problems, with the sizes of things measured on some of its rows.
#pragma once

#include "apps/minimize/each/model.hpp"

namespace swarmfit::each {

struct RowMerit {
  MeritProblem problem;
  double spread = 1;  // how much a row's cost usually differs between points
};

// Throws formula::TooLarge.
RowMerit make_row_merit(const Model& model, const ProblemTable& table, double tolerance);

}  // namespace swarmfit::each
