#include "apps/minimize/pieces.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::minimization {

using formula::Expr;

namespace {

std::vector<Expr> with_constraints(std::vector<Expr> pieces, const formula::FormulaProblem& stated,
                                   formula::Scope& scope,
                                   std::vector<Objective::Constraint>& constraints) {
  using Kind = formula::Condition::Kind;
  for (std::size_t line = 0; line < stated.constraints.size(); ++line) {
    for (const auto& [value, kind] : scope.conditions(stated.constraints[line])) {
      // What holds only within the tolerance is not below.
      pieces.push_back(kind == Kind::below
                           ? value + value.graph->datum(std::max(2 * stated.tolerance, 1e-300))
                           : value);
      constraints.insert(constraints.end(), std::max(value.length(), 1),
                         {kind == Kind::equal, 1, line});
    }
  }
  return pieces;
}

}  // namespace

std::vector<Expr> translate_pieces(const formula::FormulaProblem& stated, formula::Scope& scope,
                                   std::vector<Objective::Constraint>& constraints) {
  const Expr cost = scope.number(stated.formula) * (stated.maximize ? -1 : 1);
  return with_constraints({cost}, stated, scope, constraints);
}

std::vector<Expr> translate_front(const formula::FormulaProblem& stated, formula::Scope& scope,
                                  std::vector<Objective::Constraint>& constraints,
                                  std::span<const std::string> taken) {
  if (!stated.formula.text.empty()) scope.add_definitions(stated.formula);
  std::vector<Expr> objectives;
  for (const formula::Goal& goal : stated.objectives) {
    const Expr value = scope.number(goal.formula);
    objectives.push_back(value * stated.sign_of(goal));
    const std::string& name = goal.name;
    if (!scope.defines(name) && std::ranges::count(taken, name) == 0 && name != "e" && name != "pi")
      scope.define(name, formula::Value::number(value));
  }
  return with_constraints(std::move(objectives), stated, scope, constraints);
}

void set_scales(std::span<const Expr> pieces, std::span<const std::vector<double>> samples,
                std::span<Objective::Constraint> constraints) {
  std::size_t first = 0;
  for (const Expr piece : pieces.subspan(1)) {
    const std::size_t end = first + std::max(piece.length(), 1);
    std::vector<double> sizes;
    for (const std::vector<double>& sample : samples) {
      for (const double value : std::span(sample).subspan(first, end - first)) {
        if (std::isnormal(value)) sizes.push_back(std::abs(value));
      }
    }
    std::ranges::sort(sizes);
    for (; first < end; ++first)
      constraints[first].scale = sizes.empty() ? 1 : sizes[sizes.size() / 2];
  }
}

formula::Program program_of(std::span<const Expr> pieces, const formula::Graph& graph) {
  std::vector<formula::Output> outputs;
  formula::append_outputs(pieces, 0, outputs);
  return {graph, outputs};
}

Expr total(Expr x) { return x.length() > 0 ? x.graph->reduce(Op::sum, x, x.length()) : x; }

}  // namespace swarmfit::minimization
