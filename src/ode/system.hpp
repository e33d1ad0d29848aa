// Differential equations in a graph, as their formula states them.
#pragma once

#include <vector>

#include "formula/scope.hpp"
#include "formula/states.hpp"
#include "ode/programs.hpp"

namespace swarmfit::ode {

using formula::Expr;

// Each row gives its `amount` after its `lag`: at once, or at its `rate` if that is above 0.
struct Dose {
  int state;
  Expr amount;
  Expr rate;
  Expr lag;
};

// Its expressions read the graph's coordinates, and from the row so many constants and columns.
class System {
 public:
  // Defines the states in the scope, for a formula to be translated there.
  System(formula::Graph& graph, formula::Scope& scope, formula::States declared);

  // After that translation. Throws InputError that starts with `origin`.
  void take_equations(const formula::Scope& scope, const std::string& origin);
  // The coordinates that move the states.
  [[nodiscard]] std::vector<int> directions() const;
  // Whether it depends on a state or on the time.
  [[nodiscard]] static bool varies(Expr x);
  // Throws formula::TooLarge.
  [[nodiscard]] Programs compile(bool with_slopes) const;

  formula::States declared;
  // These stand in for the time and the states.
  Expr time;
  std::vector<Expr> states;
  // For each state.
  std::vector<Expr> rates;
  std::vector<Expr> initials;
  std::vector<Expr> resets;  // empty if none is reset
  std::vector<Dose> doses;

  int coordinates = 0;
  int constants = 0;
  int columns = 1;
  int experiment = 0;  // see Frame
};

// What stands in for the time.
inline Expr time_in(formula::Graph& graph) { return graph.load(Op::shared, 0); }

}  // namespace swarmfit::ode
