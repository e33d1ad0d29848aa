// The step of sequential quadratic programming.
#pragma once

#include <optional>

#include "methods/thrifty/matrices.hpp"

namespace swarmfit::inline methods {

// Minimize g'd + d'Bd/2, where c + A'd <= 0 and lower <= d <= upper.
struct QuadraticProgram {
  const Eigen::LLT<MatrixXd>& b;
  const VectorXd& g;
  const MatrixXd& a;  // a column for each constraint
  VectorXd c;
  const VectorXd& lower;
  const VectorXd& upper;
};

struct QuadraticStep {
  VectorXd d;
  VectorXd multipliers;  // of the constraints
};

// Empty if the constraints contradict each other.
std::optional<QuadraticStep> solve(const QuadraticProgram& program);

}  // namespace swarmfit::inline methods
