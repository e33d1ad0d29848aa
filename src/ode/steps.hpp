// One step of each method, written into the graph.
#pragma once

#include <vector>

#include "ode/sparse_lu.hpp"

namespace swarmfit::ode {

using formula::Expr;
using Vector = std::vector<Expr>;

// The equations y' = f(t, y), where t and y are loads.
class Field {
 public:
  Field(Expr time, Vector states, Vector rates);

  [[nodiscard]] Vector at(Expr time, const Vector& states) const;
  // About the largest eigenvalue of the Jacobian, whatever the units of the states.
  [[nodiscard]] Expr stiffness() const;
  // 1 over the error that a step of this length may make in a state: the allowed one, and rounding.
  [[nodiscard]] Expr weight_of_error(std::size_t i, Expr h, Expr allowed, bool is_stiff) const;

  Expr t;
  Vector y;
  Vector f;
  Matrix jacobian;
};

struct Step {
  Vector states;
  Vector errors;  // an estimate
};

// Of order 5, with an estimate of order 4 (Dormand and Prince, 1980).
Step dormand_prince(const Field& field, Expr h);
// A Rosenbrock method of order 4, with an estimate of order 3. It is stable however stiff the
// equations are (RODAS: Hairer and Wanner, Solving Ordinary Differential Equations II).
Step rodas4(const Field& field, Expr h);

}  // namespace swarmfit::ode
