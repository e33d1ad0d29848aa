#include "ode/system.hpp"

#include <algorithm>
#include <utility>

#include "formula/rewriting.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::ode {

System::System(formula::Graph& graph, formula::Scope& scope, formula::States declared)
    : declared(std::move(declared)), time(time_in(graph)) {
  while (states.size() < this->declared.names.size()) {
    states.push_back(graph.load(Op::shared, 1 + static_cast<int>(states.size())));
  }
  scope.define_states(this->declared, states);
}

void System::take_equations(const formula::Scope& scope, const std::string& origin) {
  for (const std::string& name : declared.names) {
    const formula::Equation& equation = scope.equation_of(name);
    rates.push_back(equation.rate);
    initials.push_back(equation.initial ? equation.initial : like(time, 0));
  }
  for (const std::vector<Expr>* roots : {&rates, &initials}) {
    for (const Expr x : formula::nodes_under(*roots)) {
      if (x.length() == 0 && !spans_curve(x.node().op)) continue;
      throw InputError(origin + ": an equation sees one time, and cannot take a whole curve");
    }
  }
}

std::vector<int> System::directions() const {
  std::vector<Expr> roots = rates;
  roots.insert(roots.end(), initials.begin(), initials.end());
  roots.insert(roots.end(), resets.begin(), resets.end());
  for (const Dose& dose : doses) roots.insert(roots.end(), {dose.amount, dose.rate, dose.lag});
  std::vector<int> found;
  for (const Expr x : formula::nodes_under(roots)) {
    if (x.node().op == Op::coordinate) found.push_back(x.node().offset);
  }
  std::ranges::sort(found);
  return found;
}

bool System::varies(Expr x) {
  return std::ranges::any_of(formula::nodes_under({&x, 1}),
                             [](Expr used) { return used.node().op == Op::shared; });
}

}  // namespace swarmfit::ode
