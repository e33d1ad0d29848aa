// Checks parameters, and converts between their values and their coordinates.
#include "formula/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/memory.hpp"
#include "formula/parameter_value.hpp"
#include "formula/tokens.hpp"
#include "problem/status.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formula {
namespace {

template <class... Values>
void require(bool holds, const Parameter& parameter, fmt::format_string<const Values&...> cause,
             const Values&... values) {
  if (!holds) throw InputError(parameter.origin + ": " + fmt::format(cause, values...));
}

void check_name(const Parameter& parameter, const Table& columns) {
  require(is_plain_name(parameter.name), parameter, "{}", kNameRule);
  require(!columns.has(parameter.name), parameter,
          "the results already have a column '{}'; choose another name", parameter.name);
}

void check_start(const Parameter& p, double start, Range bounds) {
  if (!p.values.empty()) {
    require(std::ranges::count(p.values, start) > 0, p, "start {} is not one of the values", start);
    return;
  }
  require(start >= bounds.lower && start <= bounds.upper, p,
          "start {} is outside the bounds, {} to {}", start, bounds.lower, bounds.upper);
  require(!p.integer || start == std::floor(start), p, "start {} is not a whole number", start);
}

void check_range(const Parameter& p, Range bounds) {
  const auto [min, max] = bounds;
  require(min <= max && std::isfinite(max - min), p,
          "the bounds {} to {} are reversed or not finite", min, max);
  require(p.scale != Scale::log || min > 0, p, "a log scale needs a min above 0, and not {}", min);
  require(!p.integer || std::ceil(min) <= max, p, "there is no whole number from {} to {}", min,
          max);
}

// Also sorts a list of values, so that neighbours in the search are neighbours in value.
void check_and_order(Parameter& p) {
  const int size = p.size.value_or(1);
  require(size > 0, p, "size {} is below 1", size);
  for (const auto& [key, list] : {std::pair{"min", &p.min}, {"max", &p.max}, {"start", &p.start}}) {
    require(list->size() <= 1 || std::ssize(*list) == size, p, "{} has {} numbers, and size is {}",
            key, list->size(), size);
  }
  const auto distinct = static_cast<int>(std::max({p.min.size(), p.max.size(), p.start.size()}));
  const bool logarithmic = p.scale == Scale::log;
  if (!p.values.empty()) {
    require(!logarithmic && !p.periodic, p, "a list of values has no scale or period");
    std::ranges::sort(p.values);
    p.values.erase(std::ranges::unique(p.values).begin(), p.values.end());
  } else {
    for (int i = 0; i < distinct; ++i) check_range(p, p.bounds(i));
    require(!p.periodic || (!logarithmic && !p.integer), p,
            "a periodic parameter cannot also be integer or on a log scale");
    if (p.integer) {
      for (double& min : p.min) min = std::ceil(min);
      for (double& max : p.max) max = std::floor(max);
    }
  }
  for (int i = 0; i < distinct && !p.start.empty(); ++i) {
    check_start(p, p.start[i % p.start.size()], p.bounds(i));
  }
}

Axis axis_of(const Parameter& p, Range bounds, double start) {
  if (!p.values.empty()) {
    const auto place = static_cast<double>(std::ranges::find(p.values, start) - p.values.begin());
    return {
        {0, static_cast<double>(p.values.size())}, std::isnan(start) ? start : place + 0.5, true};
  }
  // An integer's range is widened by a half, so that its end values are as likely as the others. A
  // period is widened by a quarter at each end, so that every phase lies somewhere away from the
  // bounds.
  double margin = p.integer ? 0.5 : 0;
  if (p.periodic) margin = bounds.width() / 4;
  Axis axis{{bounds.lower - margin, bounds.upper + margin}, start, p.integer, p.periodic};
  if (p.scale == Scale::log) {
    // Widened a little, so that exp reaches the bounds despite rounding.
    const auto widened = [](double bound, double sign) {
      return std::log(bound) + sign * 1e-15 * (1 + std::abs(std::log(bound)));
    };
    axis = {{widened(axis.lower, -1), widened(axis.upper, 1)}, std::log(start), p.integer};
  }
  return axis;
}

}  // namespace

Space::Space(std::vector<Parameter> parameters, const Table& columns)
    : parameters_(std::move(parameters)) {
  // What an element needs besides the swarm: its axis, the polish's history and its result column.
  constexpr double kBytesPerElement = 600;
  double count = 0;
  for (Parameter& p : parameters_) {
    check_name(p, columns);
    check_and_order(p);
    count += p.size.value_or(1);
    require_memory(kBytesPerElement * count, fmt::format("{}: {} elements", p.origin, count));
  }
  for (int number = 0; number < std::ssize(parameters_); ++number) {
    const Parameter& p = parameters_[number];
    for (int i = 0; i < p.size.value_or(1); ++i) {
      elements_.push_back({number, i, p.is_fixed(i) ? -1 : static_cast<int>(axes_.size())});
      if (p.is_fixed(i)) continue;
      axes_.push_back(axis_of(p, p.bounds(i),
                              p.start.empty() ? std::numeric_limits<double>::quiet_NaN()
                                              : p.start[i % p.start.size()]));
    }
  }
}

std::string Space::name(const Element& element) const {
  const Parameter& p = parameter(element);
  return p.size ? fmt::format("{}[{}]", p.name, element.index) : p.name;
}

Edges Space::edges(const Element& element) const {
  const Parameter& p = parameter(element);
  const Range bounds = p.bounds(element.index);
  // A yes-or-no choice is always at one end.
  if (p.periodic || !p.values.empty() || (p.integer && bounds.width() <= 1)) return {};
  return {bounds, p.integer};
}

std::vector<Ladder> Space::ladders() const {
  std::vector<Ladder> found;
  for (const Element& element : elements_) {
    if (element.axis < 0 || !axes_[element.axis].discrete) continue;
    const Parameter& p = parameter(element);
    const Range range =
        p.values.empty() ? p.bounds(element.index) : Range{p.values.front(), p.values.back()};
    found.push_back({element.axis, range, p.values, p.scale == Scale::log});
  }
  return found;
}

std::vector<Expr> Space::define(Graph& graph, Scope& scope,
                                const std::function<Expr(int)>& coordinate,
                                const std::optional<RelaxedRow>& relaxed) const {
  std::vector<Expr> pieces;
  int axis = 0;
  for (const Element& element : elements_) {
    if (element.index == 0) {
      const Parameter& p = parameter(element);
      const Value value = coordinate ? written_parameter_value(graph, p, axis, coordinate)
                                     : parameter_value(graph, p, axis, relaxed);
      scope.define(p.name, value);
      std::ranges::copy(value.pieces(), std::back_inserter(pieces));
    }
    if (element.axis >= 0) ++axis;
  }
  return pieces;
}

}  // namespace swarmfit::formula
