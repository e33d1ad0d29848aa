#include "apps/minimize/black_box/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/minimize/dimension_kind.hpp"
#include "apps/minimize/pieces.hpp"
#include "apps/minimize/results.hpp"

namespace swarmfit::black_box {
namespace {

bool is_whole(double value) { return value == std::floor(value); }

}  // namespace

Domain::Domain(const Statement& stated) {
  stated.box.bounds ? take_bounds(*stated.box.bounds) : take_parameters(stated.problem.parameters);
}

void Domain::take_bounds(const std::vector<Axis>& bounds) {
  if (bounds.empty()) throw InputError("bounds: expected a pair for each dimension");
  for (Axis axis : bounds) {
    const std::string& column = columns_.emplace_back(fmt::format("x[{}]", axes_.size()));
    if (!std::isfinite(axis.width()) || axis.lower > axis.upper) {
      throw InputError(fmt::format("{}: the bounds {} to {} are reversed or not finite", column,
                                   axis.lower, axis.upper));
    }
    if (axis.start < axis.lower || axis.start > axis.upper) {
      throw InputError(fmt::format("{}: start {} is outside the bounds, {} to {}", column,
                                   axis.start, axis.lower, axis.upper));
    }
    if (axis.discrete) {
      const Range whole{std::ceil(axis.lower), std::floor(axis.upper)};
      if (whole.width() < 0) {
        throw InputError(fmt::format("{}: there is no whole number from {} to {}", column,
                                     axis.lower, axis.upper));
      }
      axis = {{whole.lower - 0.5, whole.upper + 0.5}, whole.clamp(std::round(axis.start)), true};
    }
    axes_.push_back(axis);
    kinds_.push_back(axis.discrete ? Dimension::Kind::ordered : Dimension::Kind::continuous);
  }
  parameters_ =
      std::make_shared<Parameters>(1, Call::Parameter{"x", 0, axes_.size(), true, false, {}});
}

void Domain::take_parameters(const std::vector<formula::Parameter>& parameters) {
  const formula::Space& space = space_.emplace(parameters, minimization::released_columns());
  axes_ = space.axes();
  Parameters listed;
  for (const formula::Element& element : space.elements()) {
    const formula::Parameter& p = space.parameter(element);
    if (element.index == 0) {
      const bool has_whole_values = !p.values.empty() && std::ranges::all_of(p.values, is_whole);
      listed.push_back({p.name, columns_.size(), static_cast<std::size_t>(p.size.value_or(1)),
                        p.size.has_value(), p.values.empty() ? p.integer : has_whole_values,
                        p.names});
    }
    columns_.push_back(space.name(element));
    if (element.axis >= 0) kinds_.push_back(minimization::kind_of(p));
  }
  parameters_ = std::make_shared<Parameters>(std::move(listed));
  // A search needs an axis, even if every parameter is fixed.
  if (axes_.empty()) {
    axes_.push_back({{0, 0}});
    kinds_.push_back(Dimension::Kind::continuous);
  }
  formula::Graph graph;
  formula::Scope scope(graph);
  to_values_.emplace(minimization::program_of(space.define(graph, scope), graph));
}

double Domain::fixed_value(std::size_t value) const {
  if (!space_) return axes_[value].width() == 0 ? axes_[value].lower : not_a_number();
  const formula::Element& element = space_->elements()[value];
  const formula::Parameter& p = space_->parameter(element);
  if (p.values.size() == 1) return p.values[0];
  return element.axis < 0 ? p.bounds(element.index).lower : not_a_number();
}

std::vector<double> Domain::values_of(const Point& x) const {
  if (!space_) return x;
  std::vector<double> values(columns_.size());
  formula::interpret<double>(to_values_.value(), {x.data()}, values.data());
  // A guess on a log scale must arrive with all its digits.
  for (std::size_t i = 0; i < values.size(); ++i) {
    const formula::Element& element = space_->elements()[i];
    if (element.axis < 0 || x[element.axis] != axes_[element.axis].start) continue;
    const std::vector<double>& start = space_->parameter(element).start;
    values[i] = start[element.index % start.size()];
  }
  return values;
}

double Domain::mended(std::size_t value, double number) const {
  constexpr double kLostDigits = 1e-13;
  std::vector<double> marks;
  if (space_) {
    const formula::Element& element = space_->elements()[value];
    const formula::Parameter& p = space_->parameter(element);
    marks = p.values;
    if (marks.empty()) marks = {p.bounds(element.index).lower, p.bounds(element.index).upper};
  } else {
    marks = {axes_[value].lower, axes_[value].upper};
  }
  const bool is_a_range = !space_ || space_->parameter(space_->elements()[value]).values.empty();
  if (is_a_range && number >= marks[0] && number <= marks[1]) return number;
  const double nearest =
      std::ranges::min(marks, {}, [&](double mark) { return std::abs(mark - number); });
  return std::abs(nearest - number) <= kLostDigits * std::abs(nearest) ? nearest : number;
}

std::optional<Point> Domain::point_of(std::span<const double> values) const {
  Point x(axes_.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = values[i];
    if (!space_) {
      if (axes_[i].clamp(value) != value || (axes_[i].discrete && !is_whole(value))) return {};
      x[i] = value;
      continue;
    }
    const formula::Element& element = space_->elements()[i];
    const formula::Parameter& p = space_->parameter(element);
    if (!p.values.empty()) {
      const auto found = std::ranges::find(p.values, value);
      if (found == p.values.end()) return {};
      x[element.axis] = static_cast<double>(found - p.values.begin()) + 0.5;
      continue;
    }
    if (p.bounds(element.index).clamp(value) != value || (p.integer && !is_whole(value))) return {};
    if (element.axis >= 0)
      x[element.axis] = p.scale == formula::Scale::log ? std::log(value) : value;
  }
  return x;
}

bool Domain::is_at_bound(std::span<const double> values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (space_) {
      if (space_->edges(space_->elements()[i]).are_reached_by(values[i])) return true;
    } else if (const Axis& axis = axes_[i]; axis.discrete) {
      const Edges edges{{axis.lower + 0.5, axis.upper - 0.5}, true};
      if (axis.width() > 2 && edges.are_reached_by(values[i])) return true;
    } else if (swarmfit::is_at_bound(values[i], axis.lower, axis.upper)) {
      return true;
    }
  }
  return false;
}

void Domain::define(formula::Graph& graph, formula::Scope& scope) const {
  for (const Call::Parameter& parameter : *parameters_) {
    const auto size = static_cast<int>(parameter.size);
    formula::Value value(graph.load(Op::coordinate, static_cast<int>(parameter.first),
                                    parameter.is_vector ? size : 0),
                         parameter.is_vector ? formula::Shape::vector(size) : formula::Shape());
    if (space_) {
      const formula::Element& first = space_->elements()[parameter.first];
      const formula::Parameter& p = space_->parameter(first);
      // A fixed number may be the length of a loop.
      const bool is_known = first.axis < 0 && size == 1;
      value = is_known ? formula::parameter_value(graph, p, 0) : with_whole_ranges(p, value);
    }
    scope.define(parameter.name, value);
  }
}

}  // namespace swarmfit::black_box
