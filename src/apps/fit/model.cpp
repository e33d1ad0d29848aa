#include "apps/fit/model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "apps/fit/columns.hpp"
#include "apps/fit/constraints.hpp"
#include "apps/fit/linearity.hpp"
#include "apps/fit/readers/curve_file.hpp"
#include "apps/refuse.hpp"
#include "base/text.hpp"
#include "formula/derivative.hpp"

namespace swarmfit::fit {
namespace {

using formula::Expr;
using formula::Graph;
using formula::NodeId;
using formula::Output;
using formula::Program;

// For looking at the formulas: a curve has one point, and its constants are `shared`.
Reads reads_of_one_point(Graph& graph) {
  return {.coordinate = [&graph](int i) { return graph.load(Op::coordinate, i); },
          .variable = [&graph](int k) { return graph.load(Op::row, k, 1); },
          .constant = [&graph](int slot) { return graph.load(Op::shared, slot); },
          .function_line = [&graph](int line) { return graph.load(Op::shared, line, 1); }};
}

std::vector<NodeId> nodes_under(const Graph& graph, std::span<const Expr> roots) {
  std::vector<NodeId> ids(roots.size());
  std::ranges::transform(roots, ids.begin(), &Expr::id);
  return graph.sources(ids);
}

std::vector<int> offsets_under(const Graph& graph, std::span<const Expr> roots, Op load) {
  std::vector<int> offsets;
  for (const NodeId id : nodes_under(graph, roots)) {
    if (graph[id].op == load) offsets.push_back(graph[id].offset);
  }
  return offsets;
}

// The point of a range that is nearest to 0, if the range spans magnitudes.
double anchor_of(const formula::Parameter& p, int element) {
  constexpr double kManyMagnitudes = 100;
  const auto [min, max] = p.bounds(element);
  const double anchor = std::clamp(0.0, min, std::max(min, max));
  const bool is_plain =
      p.scale == formula::Scale::linear && !p.integer && !p.periodic && p.values.empty();
  return is_plain && max - min > kManyMagnitudes * std::abs(anchor) ? anchor : not_a_number();
}

// `confine` gives a term whose value is 0, and whose slope is the line's.
Expr from_function(const Reads& reads, int observable, int coordinates) {
  const int first = observable * (coordinates + 1);
  Expr value = reads.function_line(first + coordinates);
  const Expr zero = like(value, 0);
  for (int i = 0; i < coordinates; ++i) {
    value = value + reads.function_line(first + i) * confine(reads.coordinate(i), zero, zero);
  }
  return value;
}

// Likewise, from the lines of a solution.
std::vector<Expr> states_from(const Reads& reads, const ode::Programs& solution) {
  const int count = solution.frame.states;
  std::vector<Expr> states;
  for (int state = 0; state < count; ++state) {
    Expr& value = states.emplace_back(reads.function_line(state));
    const Expr zero = like(value, 0);
    int line = state;
    for (const int i : solution.directions) {
      value = value + reads.function_line(line += count) * confine(reads.coordinate(i), zero, zero);
    }
  }
  return states;
}

}  // namespace

Program with_gradients(const Graph& graph, std::span<const Expr> scalars, int coordinates) {
  std::vector<Output> outputs;
  int first = 0;
  for (const Expr scalar : scalars) {
    for (const auto& [coordinate, slope] : jacobian(scalar, like(scalar, 1))) {
      outputs.push_back({slope.id, first + coordinate});
    }
    outputs.push_back({scalar.id, first + coordinates});
    first += coordinates + 1;
  }
  return {graph, outputs};
}

Model::Model(FitOptions options, std::vector<std::string> columns, bool solves_linear,
             bool holds_shared)
    : options_(std::move(options)),
      columns_(std::move(columns)),
      parameters_(options_, holds_shared),
      fits_sigma_(!std::ranges::all_of(
          options_.sigma, [&](const auto& sigma) { return is_quantity(sigma, columns_); })) {
  if (options_.function) find_arguments();
  if (!formula::states_of(options_.formula).names.empty()) {
    equations_ = std::make_shared<Equations>(options_, parameters_, columns_, variables_);
    variables_of_formula_ = variables_.size();
    solves_linear = false;
  }
  coordinates_.resize(space().axes().size());
  std::iota(coordinates_.begin(), coordinates_.end(), 0);
  const std::vector<int> linear =
      find_linear_axes(solves_linear && options_.loss == FitLoss::squares && !options_.function);
  searched_ = static_cast<int>(coordinates_.size() - linear.size());
  int next_searched = 0;
  int next_linear = searched_;
  for (int& axis : coordinates_) {
    axis = std::ranges::count(linear, axis) > 0 ? next_linear++ : next_searched++;
  }
  find_bounds();
  find_structure();
  compile_bounds();
  compile_derived();
}

void Model::find_arguments() {
  const std::vector<formula::Element>& elements = space().elements();
  for (const std::string_view name : formula::free_names(formula::parse(options_.formula))) {
    const auto first = std::ranges::find(elements, name, [&](const formula::Element& element) {
      return std::string_view(space().parameter(element).name);
    });
    if (first != elements.end()) {
      arguments_.push_back({false, static_cast<int>(first - elements.begin()),
                            space().parameter(*first).size.value_or(1)});
      continue;
    }
    const std::optional<std::size_t> column = readers::find_column(columns_, name);
    if (!column) {
      refuse(options_.formula.origin, "the argument '{}' is neither a parameter nor in the data",
             excerpt(name));
    }
    arguments_.push_back({true, static_cast<int>(variables_.size()), 0});
    variables_.push_back(*column);
  }
  variables_of_formula_ = variables_.size();
}

// A log scale only helps the swarm, so a parameter that turns out to be linear loses it. This is
// also the first reading of the formulas, which finds their columns.
std::vector<int> Model::find_linear_axes(bool solves_linear) {
  CurveParameters unscaled = parameters_;
  std::vector<int> parameters(options_.parameters.size());
  std::iota(parameters.begin(), parameters.end(), 0);
  unscaled.drop_log_scales(parameters);
  Graph graph;
  const Reads reads = reads_of_one_point(graph);
  formula::ExternalNames names = column_names_for(columns_, variables_, reads.variable);
  std::set<std::pair<NodeId, int>> indices;
  names.accepts_index = [&, accepts = names.accepts_index](Expr index, int size) {
    indices.emplace(index.id, size);
    return accepts(index, size) &&
           std::ranges::none_of(nodes_under(graph, {&index, 1}), [&](NodeId id) {
             return graph[id].op == Op::shared || numeric::spans_curve(graph[id].op);
           });
  };
  names.call = [&](std::string_view name, std::span<const formula::Operand> arguments) {
    if (name == "interp" && arguments.size() == 3 && arguments[1].re.rank() == 0) {
      const formula::Node places = arguments[1].re.node().node();
      if (places.op == Op::row) knots_.push_back(places.offset);
    }
    return std::optional<Expr>();
  };
  const Written written = write(graph, reads, unscaled, std::move(names));
  for (const int k : offsets_under(graph, written.curves, Op::row)) {
    variables_of_formula_ = std::max<std::size_t>(variables_of_formula_, k + 1);
  }
  for (const auto& [id, size] : indices) {
    indices_.push_back({Program(graph, std::array{Output{id, 0, graph[id].length}}), size});
  }

  // A parameter of a constraint or of the noise cannot be solved for by least squares alone.
  std::vector<Expr> others = written.sigmas;
  for (const formula::Condition& condition : written.conditions) others.push_back(condition.value);
  const std::vector<int> tied = offsets_under(graph, others, Op::coordinate);
  const auto are_linear = [&](const std::vector<int>& axes) {
    std::vector<NodeId> nodes;
    for (const int axis : axes) {
      const Axis& own = space().axes()[axis];
      if (own.discrete || own.periodic || std::ranges::count(tied, axis) > 0) return false;
      nodes.push_back(reads.coordinate(axis).id);
    }
    return std::ranges::all_of(written.curves, [&](Expr curve) { return is_linear(curve, nodes); });
  };
  // A model that is linear in all its parameters needs no swarm, however many they are.
  const bool is_all_linear = are_linear(coordinates_);

  std::vector<int> axes;
  parameters.clear();
  for (const formula::Element& first : space().elements()) {
    if (!solves_linear || first.index > 0) continue;
    std::vector<int> more = axes;
    for (const formula::Element& element :
         std::span(&first, space().parameter(first).size.value_or(1))) {
      if (element.axis >= 0) more.push_back(element.axis);
    }
    if (more.size() == axes.size()) continue;
    if (!is_all_linear && (more.size() > kMostLinear || !are_linear(more))) continue;
    axes = std::move(more);
    parameters.push_back(first.parameter);
  }
  parameters_.drop_log_scales(parameters);
  return axes;
}

void Model::find_bounds() {
  bounds_.resize(coordinates_.size());
  for (std::size_t e = 0; e < space().elements().size(); ++e) {
    const formula::Element& element = space().elements()[e];
    if (element.axis < 0) continue;
    Axis axis = space().axes()[element.axis];
    // The polish may follow a periodic parameter out of the box.
    const double slack = axis.periodic ? axis.width() : 0;
    axis.lower -= slack;
    axis.upper += slack;
    const int coordinate = coordinates_[element.axis];
    bounds_[coordinate] = {axis, anchor_of(space().parameter(element), element.index)};
    (parameters_.placement(e).held >= 0 ? shared_ : locals_).push_back(coordinate);
  }
}

void Model::find_structure() {
  Graph graph;
  const Written written = write(graph, reads_of_one_point(graph));
  std::vector<Expr> all = written.curves;
  all.insert(all.end(), written.sigmas.begin(), written.sigmas.end());
  spans_curve_ = options_.function || equations_;
  for (const NodeId id : nodes_under(graph, all)) {
    spans_curve_ = spans_curve_ || numeric::spans_curve(graph[id].op);
    convolves_ = convolves_ || graph[id].op == Op::convolve;
  }
  if (equations_) {
    for (const int i : equations_->solver().programs().directions) bounds_[i].moves_states = true;
  }
  if (!options_.function && !equations_)
    terms_ = Terms(written.curves, written.sigmas, bounds_, searched_);

  std::vector<bool> has_slope(bounds_.size());
  for (const Expr part : all) {
    for (const auto& column : jacobian(part, graph.constant(1))) has_slope[column.first] = true;
  }
  for (int i = 0; i < searched_; ++i) has_steps_ |= !has_slope[i] && !bounds_[i].discrete;

  std::vector<Expr> equalities;
  for (const auto& [value, kind] : written.conditions) {
    if (kind == formula::Condition::Kind::equal) equalities.push_back(value);
  }
  const auto rank_in = [&](std::span<const int> coordinates) {
    return generic_rank(graph, equalities, bounds_, coordinates, parameters_.slots().size());
  };
  const int of_locals = rank_in(locals_);
  local_unknowns_ = static_cast<int>(locals_.size()) - of_locals;
  shared_unknowns_ = static_cast<int>(shared_.size()) - (rank_in(coordinates_) - of_locals);
}

Written Model::write(Graph& graph, const Reads& reads) const {
  std::vector<std::size_t> used = variables_;
  return write(graph, reads, parameters_, column_names_for(columns_, used, reads.variable));
}

Written Model::write(Graph& graph, const Reads& reads, const CurveParameters& parameters,
                     formula::ExternalNames names) const {
  const auto find_column = names.find;
  formula::Scope scope(graph, std::move(names));
  parameters.define(
      graph, scope, [&](int axis) { return reads.coordinate(coordinates_[axis]); }, reads.constant);
  if (equations_)
    scope.define_states(equations_->states(), states_from(reads, equations_->solver().programs()));
  Written written;
  if (!options_.function) written.curves = scope.numbers(options_.formula, options_.observables());
  for (int k = 0; options_.function && k < options_.observables(); ++k) {
    written.curves.push_back(from_function(reads, k, static_cast<int>(coordinates_.size())));
  }

  for (const formula::Formula& constraint : options_.constraints) {
    for (auto [value, kind] : scope.conditions(constraint)) {
      if (value.length() > 0) {
        refuse(constraint.origin, "a constraint of a fit cannot use a column{}",
               equations_ ? " or a state" : "");
      }
      // What holds only within the tolerance is not below.
      if (kind == formula::Condition::Kind::below) {
        value = value + std::max(2 * options_.allowed_violation(), 1e-300);
        kind = formula::Condition::Kind::at_most;
      }
      written.conditions.push_back({value, kind});
    }
  }

  const bool offers_model = !scope.defines("model");
  for (int k = 0; fits_sigma_ && k < options_.observables(); ++k) {
    const formula::Formula& sigma = options_.sigma_of(k);
    if (const std::optional<Expr> column = find_column(trim(sigma.text))) {
      written.sigmas.push_back(*column);
      continue;
    }
    if (offers_model) scope.define("model", formula::Value::number(written.curves[k]));
    // Here a column beats a parameter.
    for (const std::string_view name : formula::free_names(formula::parse(sigma))) {
      const bool is_constant =
          (name == "e" || name == "pi") && std::ranges::count(columns_, name) == 0;
      if (const std::optional<Expr> column = is_constant ? std::nullopt : find_column(name)) {
        scope.define(std::string(name), formula::Value::number(*column));
      }
    }
    written.sigmas.push_back(scope.number(sigma));
  }
  return written;
}

void Model::compile_bounds() {
  if (!parameters_.has_data_bounds()) return;
  Graph graph;
  formula::ExternalNames names = statistics_.names(graph, columns_);
  std::erase_if(names.names, [](const std::string& name) { return name == "e" || name == "pi"; });
  std::vector<Output> outputs;
  for (int i = 0; i < std::ssize(parameters_.slots()); ++i) {
    if (const auto& formula = parameters_.slots()[i].formula) {
      outputs.push_back({formula::Scope(graph, names).number(*formula).id, i});
    }
  }
  constants_.emplace(graph, outputs);
}

void Model::compile_derived() {
  if (options_.derived.empty()) return;
  Graph graph;
  formula::ExternalNames names = statistics_.names(graph, columns_);
  // The model is read only for its definitions, and a whole curve is no one number.
  bool is_in_model = true;
  names.call = [&, call = names.call](std::string_view name,
                                      std::span<const formula::Operand> arguments) {
    const bool spans = is_in_model &&
                       (name == "convolve" || name == "cumsum" || name == "interp") &&
                       arguments.back().re.rank() == 0;
    return spans ? graph.constant(not_a_number()) : call(name, arguments);
  };
  formula::Scope scope(graph, std::move(names));
  parameters_.define(
      graph, scope, [&](int axis) { return graph.load(Op::coordinate, coordinates_[axis]); },
      [&](int slot) { return graph.load(Op::row, slot); });
  if (equations_) {
    const formula::States& states = equations_->states();
    scope.define_states(states, std::vector(states.names.size(), graph.constant(not_a_number())));
  }
  if (!options_.function) scope.numbers(options_.formula, options_.observables());
  is_in_model = false;
  std::vector<Expr> values;
  for (const auto& [name, formula] : options_.derived) {
    scope.define(name, formula::Value::number(values.emplace_back(scope.number(formula))));
  }
  derived_ = with_gradients(graph, values, size());
}

void Model::find_constants(std::span<const double> statistics, std::span<double> constants) const {
  std::ranges::fill(constants, 0);
  if (!constants_) return;
  formula::interpret<double>(*constants_, {nullptr, statistics.data()}, constants.data());
  parameters_.place_starts(constants);
}

std::vector<double> Model::coordinates_of(std::span<const double> values,
                                          std::span<const double> constants) const {
  std::vector<double> x(bounds_.size());
  for (std::size_t e = 0; e < values.size(); ++e) {
    const int axis = space().elements()[e].axis;
    if (axis < 0) continue;
    const int i = coordinates_[axis];
    x[i] = bounds_[i].clamp(parameters_.place_on_axis(e, values[e], constants));
  }
  return x;
}

}  // namespace swarmfit::fit
