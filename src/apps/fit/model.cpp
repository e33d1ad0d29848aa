// Finds a model's linear parameters, and builds the graphs of its search and its polish.
#include "apps/fit/model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "apps/fit/columns.hpp"
#include "apps/fit/linearity.hpp"
#include "apps/fit/losses.hpp"
#include "apps/fit/result_table.hpp"
#include "apps/refuse.hpp"
#include "formula/derivative.hpp"

namespace swarmfit::fit {
namespace {

using formula::Expr;
using formula::Graph;
using formula::Output;
using formula::Program;

// The sums for linear parameters grow with the square of their number, and must fit in a GPU
// thread's registers.
constexpr std::size_t kMostLinear = 10;

formula::Space space_of(const std::vector<formula::Parameter>& parameters) {
  Table taken = with_curve_columns({});
  std::size_t elements = 0;
  for (const formula::Parameter& parameter : parameters) {
    taken.add_numbers(parameter.name + "_sd");
    for (int i = 0; i < parameter.size.value_or(1) && elements <= kMostParameters; ++i) {
      if (!parameter.is_fixed(i)) ++elements;
    }
    if (elements > kMostParameters) {
      refuse(parameter.origin, "a fit takes at most {} free parameters", kMostParameters);
    }
  }
  return {parameters, taken};
}

Compiled compiled(const Graph& graph, std::span<const Output> outputs) {
  const auto program = std::make_shared<const Program>(graph, outputs);
  return {program, program->work()};
}

Expr variable_in(Graph& graph, const Layout& layout, int k) {
  return graph.load(layout.shared[k] ? Op::shared : Op::row, layout.variable_offset(k),
                    layout.terms);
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

}  // namespace

Model::Model(const FitOptions& options, std::vector<std::string> columns, bool solves_linear)
    : formula_(options.formula),
      loss_(options.loss),
      columns_(std::move(columns)),
      parameters_(options.parameters),
      space_(space_of(parameters_)) {
  const std::vector<int> linear = find_linear_axes(solves_linear && loss_ == FitLoss::squares);
  const auto axes = static_cast<int>(space_.axes().size());
  searched_ = axes - static_cast<int>(linear.size());
  int next_searched = 0;
  int next_linear = searched_;
  for (int axis = 0; axis < axes; ++axis) {
    coordinates_.push_back(std::ranges::count(linear, axis) > 0 ? next_linear++ : next_searched++);
  }
  Graph graph;
  const Expr model = write(
      graph, [&](int i) { return graph.load(Op::coordinate, i); },
      [&](int k) { return graph.load(Op::row, k); });
  const std::vector<Bounds> box = bounds();
  terms_ = Terms(model, box, searched_);

  std::vector<bool> has_slope(box.size());
  for (const auto& [of, slope] :
       differentiate(std::array{formula::Slope{model, graph.constant(1)}}, true)) {
    has_slope[of.node().offset] = true;
  }
  for (int i = 0; i < searched_; ++i) has_steps_ |= !has_slope[i] && !box[i].discrete;
}

// A log scale only helps the swarm, so a parameter that turns out to be linear loses it.
std::vector<int> Model::find_linear_axes(bool solves_linear) {
  std::vector<formula::Parameter> unscaled = parameters_;
  for (formula::Parameter& parameter : unscaled) parameter.scale = formula::Scale::linear;
  Graph graph;
  const auto coordinate = [&](int axis) { return graph.load(Op::coordinate, axis); };
  formula::ExternalNames columns =
      column_names_for(columns_, variables_, [&](int k) { return graph.load(Op::row, k, 1); });
  std::set<std::pair<formula::NodeId, int>> indices;
  columns.accepts_index = [&, accepts = columns.accepts_index](Expr index, int size) {
    indices.emplace(index.id, size);
    return accepts(index, size);
  };
  formula::Scope scope(graph, std::move(columns));
  space_of(unscaled).define(graph, scope, coordinate);
  const Expr model = scope.number(formula_);
  for (const auto& [id, size] : indices) indices_.emplace_back(Expr{&graph, id}, size);

  // A model that is linear in all its parameters needs no swarm, however many they are.
  std::vector<formula::NodeId> nodes;
  for (const Axis& axis : space_.axes()) {
    if (!axis.discrete && !axis.periodic)
      nodes.push_back(coordinate(static_cast<int>(nodes.size())).id);
  }
  const bool is_all_linear = nodes.size() == space_.axes().size() && is_linear(model, nodes);
  nodes.clear();

  std::vector<int> axes;
  for (const formula::Element& first : space_.elements()) {
    if (!solves_linear || first.index > 0) continue;
    std::vector<int> own;
    for (const formula::Element& element :
         std::span(&first, space_.parameter(first).size.value_or(1))) {
      if (element.axis >= 0) own.push_back(element.axis);
    }
    if (own.empty()) continue;
    const Axis& axis = space_.axes()[own[0]];
    for (const int free : own) nodes.push_back(coordinate(free).id);
    if (!is_all_linear && (nodes.size() > kMostLinear || axis.discrete || axis.periodic ||
                           !is_linear(model, nodes))) {
      nodes.resize(axes.size());
      continue;
    }
    axes.insert(axes.end(), own.begin(), own.end());
    parameters_[first.parameter].scale = formula::Scale::linear;
  }
  space_ = space_of(parameters_);
  return axes;
}

Expr Model::write(Graph& graph, const Nodes& coordinate, const Nodes& variable) const {
  std::vector<std::size_t> used = variables_;
  formula::Scope scope(graph, column_names_for(columns_, used, variable));
  space_.define(graph, scope, [&](int axis) { return coordinate(coordinates_[axis]); });
  return scope.number(formula_);
}

void Model::check_indices(const Dataset& dataset) const {
  std::vector<std::string> names(variables_.size());
  std::ranges::transform(variables_, names.begin(), [&](std::size_t k) { return columns_[k]; });
  for (const ColumnIndex& index : indices_) {
    dataset.scan([&](const Samples& samples) {
      check_index(index, samples, names, formula_.origin);
      return true;
    });
  }
}

std::vector<Bounds> Model::bounds() const {
  std::vector<Bounds> bounds(coordinates_.size());
  for (const formula::Element& element : space_.elements()) {
    if (element.axis < 0) continue;
    Axis axis = space_.axes()[element.axis];
    // The polish may follow a periodic parameter out of the box.
    const double slack = axis.periodic ? axis.width() : 0;
    axis.lower -= slack;
    axis.upper += slack;
    bounds[coordinates_[element.axis]] = {axis,
                                          anchor_of(space_.parameter(element), element.index)};
  }
  return bounds;
}

Problem Model::problem(const Layout& layout) const {
  Problem problem;
  // A swarm needs a dimension, even if it has nothing to search.
  problem.form = layout.form(std::max(searched_, 1));
  problem.axes.resize(problem.form.dimensions);
  for (std::size_t axis = 0; axis < coordinates_.size(); ++axis) {
    if (coordinates_[axis] < searched_) problem.axes[coordinates_[axis]] = space_.axes()[axis];
  }
  problem.head_size = layout.held > 0 ? kHeader + layout.held : kFromStart + 1;
  problem.formula = search_program(layout);
  std::vector<Bounds> held_bounds = bounds();
  for (int i = 0; i < layout.held; ++i) held_bounds[i].may_be_held = true;
  problem.polish = std::make_shared<CurvePolish>(lines_program(layout), held_bounds, searched_);
  return problem;
}

Compiled Model::search_program(const Layout& layout) const {
  Graph graph(true);
  const std::vector<Bounds> box = bounds();
  const auto moved = [&](int i) {
    const Expr x = graph.load(Op::coordinate, i);
    const auto [lower, upper] = Range{box[i].lower, box[i].upper};
    const double anchor = box[i].anchor;
    if (i >= searched_ || std::isnan(anchor)) return x;
    Expr inverse_reach = like(x, 1 / (anchor == lower ? upper - anchor : anchor - lower));
    if (lower < anchor && anchor < upper) {
      inverse_reach = select(x < anchor, inverse_reach, like(x, 1 / (upper - anchor)));
    }
    return select(graph.load(Op::row, kAcrossMagnitudes),
                  toward_anchor(x, like(x, anchor), inverse_reach), x);
  };
  const bool leaves_all_to_polish = box.size() - searched_ > kMostLinear;
  const auto coordinate = [&](int i) {
    if (leaves_all_to_polish) return graph.constant(box[i].clamp(0));
    if (i >= layout.held) return moved(i);
    const Expr held = graph.load(Op::row, kHeader + i);
    return select(held < infinity<double>(), held, moved(i));  // NaN is not below
  };
  const Expr model = write(graph, coordinate, [&](int k) { return variable_in(graph, layout, k); });

  std::vector<formula::NodeId> linear;
  for (int i = searched_; i < std::ssize(box) && !leaves_all_to_polish; ++i) {
    linear.push_back(coordinate(i).id);
  }
  const Expr cost = linear.empty()
                        ? graph.reduce(Op::sum, misfit_of(model, loss_, layout).cost, layout.terms)
                        : cost_after_linear_part(linear_parts(model, linear),
                                                 std::span(box).subspan(searched_), layout, graph);
  // Adding zero times the cost turns an overflow into NaN, which never wins.
  return compiled(graph, std::array{Output{(cost + cost * 0).id}});
}

Compiled Model::lines_program(const Layout& layout) const {
  Graph graph(true);
  const Expr model = write(
      graph, [&](int i) { return graph.load(Op::coordinate, i); },
      [&](int k) { return variable_in(graph, layout, k); });
  const Misfit misfit = misfit_of(model, loss_, layout);

  std::vector<Expr> lines(coordinates_.size(), graph.constant(0));
  for (const auto& [of, slope] :
       differentiate(std::array{formula::Slope{model, misfit.weight}}, true)) {
    lines[of.node().offset] = slope;
  }
  lines.insert(lines.end(), {misfit.residual, misfit.cost});
  std::vector<Output> outputs;
  outputs.reserve(lines.size());
  for (const Expr line : lines) {
    outputs.push_back({line.id, static_cast<int>(outputs.size()) * layout.stride(), layout.terms});
  }
  return compiled(graph, outputs);
}

Program Model::values() const {
  Graph graph;
  formula::Scope scope(graph);
  std::vector<Output> outputs;
  const auto coordinate = [&](int axis) { return graph.load(Op::coordinate, coordinates_[axis]); };
  formula::append_outputs(space_.define(graph, scope, coordinate), 0, outputs);
  return {graph, outputs};
}

Program Model::prediction() const {
  Graph graph;
  const Expr model = write(
      graph, [&](int i) { return graph.load(Op::coordinate, i); },
      [&](int k) { return graph.load(Op::row, k); });
  return {graph, std::array{Output{model.id}}};
}

}  // namespace swarmfit::fit
