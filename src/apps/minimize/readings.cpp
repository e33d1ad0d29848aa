#include "apps/minimize/readings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "apps/minimize/pieces.hpp"
#include "apps/refuse.hpp"
#include "formula/rewriting.hpp"
#include "ode/integration.hpp"
#include "ode/system.hpp"

namespace swarmfit::minimization {
namespace {

using formula::Expr;
using StateAt = decltype(formula::ExternalNames::state_at);

// Its loops are written out, since the equations are scalars. `t` is the time unless it is taken.
formula::Scope scope_with(formula::Graph& graph, const formula::Space& space, StateAt state_at) {
  formula::ExternalNames names{[&graph](std::string_view name) {
                                 return name == "t" ? std::optional(ode::time_in(graph))
                                                    : std::nullopt;
                               },
                               {"t"}};
  names.state_at = std::move(state_at);
  formula::Scope scope(graph, std::move(names));
  space.define(graph, scope, [&](int axis) { return graph.load(Op::coordinate, axis); });
  return scope;
}

}  // namespace

Readings::Readings(const formula::FormulaProblem& stated, const formula::Space& space,
                   Device device)
    : states_(formula::states_of(stated.formula)),
      kernels_(device.kind == DeviceKind::reference ? nullptr
                                                    : backends::simd::available_kernels().front()) {
  formula::Graph graph;
  std::set<double> times;
  formula::Scope scope = scope_with(graph, space, [&](std::string_view /*state*/, double time) {
    if (!(time >= states_.start)) {
      throw formula::FormulaError(
          fmt::format("the time {} is before the start, {}", time, states_.start));
    }
    times.insert(time);
    return graph.load(Op::row, 1);
  });
  scope.define(stated.data);
  ode::System system(graph, scope, states_);
  system.coordinates = static_cast<int>(space.axes().size());
  std::vector<Objective::Constraint> constraints;
  if (std::ranges::any_of(translate_pieces(stated, scope, constraints), ode::System::varies)) {
    refuse(stated.formula.origin, "outside the equations a state needs a time, as in {}(24)",
           states_.names[0]);
  }
  system.take_equations(scope, stated.formula.origin);
  for (const std::vector<Expr>* roots : {&system.rates, &system.initials}) {
    for (const Expr x : formula::nodes_under(*roots)) {
      if (x.node().op == Op::row)
        refuse(stated.formula.origin, "an equation cannot read a state at another time");
    }
  }
  if (times.empty()) times.insert(states_.start);
  with_slopes_ = std::make_unique<ode::Solver>(system.compile(true));
  values_ = std::make_unique<ode::Solver>(system.compile(false));
  integration_ = std::make_shared<Integration>(Integration{values_->programs(),
                                                           {times.begin(), times.end()},
                                                           states_.start,
                                                           stated.ode.accuracy(),
                                                           std::make_shared<ode::Tally>()});
}

int Readings::place_of(int line, double time) const {
  const std::vector<double>& times = integration_->times;
  return static_cast<int>(1 + line * std::ssize(times) +
                          (std::ranges::lower_bound(times, time) - times.begin()));
}

formula::Scope Readings::scope_in(formula::Graph& graph, const formula::Space& space) const {
  formula::Scope scope =
      scope_with(graph, space, [this, &graph](std::string_view state, double time) {
        const auto line = std::ranges::find(states_.names, state) - states_.names.begin();
        return graph.load(Op::row, place_of(static_cast<int>(line), time));
      });
  scope.define_states(states_, std::vector(states_.names.size(), graph.constant(0)));
  return scope;
}

// `confine` gives a term whose value is 0, and whose slope is the row's.
std::vector<Expr> Readings::with_slopes(std::span<const Expr> pieces) const {
  formula::Graph& graph = *pieces[0].graph;
  const Expr zero = graph.constant(0);
  const int values = row_size(false) - 1;
  formula::NodeMap sloped;
  for (const Expr x : formula::nodes_under(pieces)) {
    if (x.node().op != Op::row) continue;
    Expr& sum = sloped[x.id] = x;
    int place = x.node().offset;
    for (const int i : with_slopes_->programs().directions) {
      sum = sum + graph.load(Op::row, place += values) *
                      confine(graph.load(Op::coordinate, i), zero, zero);
    }
  }
  return formula::substituted(pieces, std::move(sloped));
}

int Readings::row_size(bool with_slopes) const {
  return 1 + (with_slopes ? with_slopes_ : values_)->programs().lines() *
                 static_cast<int>(integration_->times.size());
}

std::vector<double> Readings::row_at(const double* x, double first, bool with_slopes) const {
  std::vector<double> row(row_size(with_slopes));
  row[0] = first;
  const auto& [programs, times, start, accuracy, tally] = *integration_;
  const auto count = static_cast<int>(times.size());
  const bool is_solved =
      (with_slopes ? with_slopes_ : values_)
          ->solve({x, nullptr, {times.data(), count, count, nullptr, start}, accuracy, &row[1]},
                  kernels_);
  tally->add(1, is_solved ? 0 : 1);
  return row;
}

}  // namespace swarmfit::minimization
