#include "apps/fit/equations.hpp"

#include <algorithm>

#include "apps/fit/columns.hpp"
#include "apps/fit/readers/curve_file.hpp"
#include "apps/refuse.hpp"
#include "base/text.hpp"
#include "formula/rewriting.hpp"
#include "ode/system.hpp"

namespace swarmfit::fit {
namespace {

using formula::Expr;

std::size_t column_named(const formula::Formula& name, const std::vector<std::string>& columns) {
  const std::optional<std::size_t> column = readers::find_column(columns, name.text);
  if (!column) {
    refuse(name.origin, "no column is called '{}'; {}", excerpt(name.text),
           suggest(name.text, std::vector<std::string_view>(columns.begin(), columns.end())));
  }
  return *column;
}

int state_named(const std::string& name, const std::string& origin, const formula::States& states) {
  const auto found = std::ranges::find(states.names, name);
  if (found == states.names.end()) {
    refuse(origin, "'{0}' is no state; it needs an equation, as in {0}' = ...", excerpt(name));
  }
  return static_cast<int>(found - states.names.begin());
}

// It notes the variables that the dose reads.
ode::Dose dose_of(const Dosing& stated, formula::Scope& scope, const ode::System& system,
                  std::vector<int>& variables) {
  const auto part = [&](const std::optional<formula::Formula>& text) {
    const Expr value = text ? scope.number(*text) : like(system.time, 0);
    if (text && ode::System::varies(value))
      refuse(text->origin, "a dose cannot use a state or the time");
    for (const Expr x : formula::nodes_under({&value, 1})) {
      const int variable = x.node().offset - system.constants;
      if (x.node().op == Op::row && variable >= 0) variables.push_back(variable);
    }
    return value;
  };
  const std::size_t known = variables.size();
  const Expr amount = part(stated.amount);
  if (variables.size() == known) {
    refuse(stated.amount.origin, "expected a column, whose filled rows are the doses");
  }
  const int state = state_named(stated.state, stated.amount.origin, system.declared);
  return {state, amount, part(stated.rate), part(stated.lag)};
}

}  // namespace

Equations::Equations(const FitOptions& options, const CurveParameters& parameters,
                     const std::vector<std::string>& columns, std::vector<std::size_t>& variables)
    : states_(formula::states_of(options.formula)),
      roles_{.of_doses = {}, .start = states_.start},
      accuracy_(options.ode.accuracy()),
      tally_(options.tally) {
  variables = {column_named(options.time_column(), columns)};
  if (options.experiments) {
    roles_.experiment = 1;
    variables.push_back(column_named(*options.experiments, columns));
  }
  const auto constants = static_cast<int>(parameters.slots().size());
  formula::Graph graph;
  formula::Scope scope(graph, column_names_for(columns, variables, [&](int k) {
                         return k == 0 ? ode::time_in(graph) : graph.load(Op::row, constants + k);
                       }));
  parameters.define(
      graph, scope, [&](int axis) { return graph.load(Op::coordinate, axis); },
      [&](int slot) { return graph.load(Op::row, slot); });
  ode::System system(graph, scope, states_);
  system.coordinates = static_cast<int>(parameters.space().axes().size());
  system.constants = constants;
  system.experiment = roles_.experiment;
  scope.numbers(options.formula, options.observables());
  system.take_equations(scope, options.formula.origin);
  for (const Dosing& stated : options.doses) {
    system.doses.push_back(dose_of(stated, scope, system, roles_.of_doses));
  }
  if (!options.resets.empty()) system.resets = system.states;
  for (const auto& [name, value] : options.resets) {
    system.resets[state_named(name, value.origin, states_)] = scope.number(value);
  }
  system.columns = static_cast<int>(variables.size());
  with_slopes_ = std::make_unique<ode::Solver>(system.compile(true));
  values_ = std::make_unique<ode::Solver>(system.compile(false));
}

void Equations::complete(const double* x, const double* row, const Layout& layout, bool with_slopes,
                         ode::Accuracy accuracy, const backends::simd::Kernels* kernels,
                         std::vector<double>& completed) const {
  const int stride = layout.stride();
  const int count = solver().programs().lines();
  completed.resize(layout.row_size() + static_cast<std::size_t>(count) * stride);
  double* const lines = std::copy_n(row, layout.row_size(), completed.data());
  const auto rows = static_cast<int>(row[layout.length_offset()]);
  const ode::Schedule schedule{row + layout.variable_offset(0), stride, rows,
                               row + layout.order_offset(), roles_.start};
  const bool is_solved =
      (with_slopes ? with_slopes_ : values_)
          ->solve({x, row + layout.constant_offset(0), schedule, accuracy, lines}, kernels);
  tally_->add(1, is_solved ? 0 : 1);
  // Padding repeats a real point.
  for (double* line = lines; line != lines + count * stride && rows > 0; line += stride) {
    std::fill(line + rows, line + stride, line[rows - 1]);
  }
}

}  // namespace swarmfit::fit
