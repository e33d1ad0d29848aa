// Checks parameters, and converts between their values and their coordinates.
#include "formula/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/memory.hpp"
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

bool is_fixed(const Parameter& parameter) {
  return parameter.values.empty() && parameter.min == parameter.max;
}

void check_name(const Parameter& parameter, const Table& columns) {
  require(is_plain_name(parameter.name), parameter,
          "a name is letters, digits and '_', starts with no digit, and is not and, or or not");
  require(!columns.has(parameter.name), parameter,
          "the results already have a column '{}'; choose another name", parameter.name);
}

void check_start(const Parameter& p, double start) {
  if (!p.values.empty()) {
    require(std::ranges::count(p.values, start) > 0, p, "start {} is not one of the values", start);
    return;
  }
  require(start >= p.min && start <= p.max, p, "start {} is outside the bounds, {} to {}", start,
          p.min, p.max);
  require(!p.integer || start == std::floor(start), p, "start {} is not a whole number", start);
}

// Also sorts a list of values, so that neighbours in the search are neighbours in value.
void check_and_order(Parameter& p) {
  const bool logarithmic = p.scale == Scale::log;
  if (!p.values.empty()) {
    require(!logarithmic && !p.periodic, p, "a list of values has no scale or period");
    std::ranges::sort(p.values);
    p.values.erase(std::ranges::unique(p.values).begin(), p.values.end());
  } else {
    require(p.min <= p.max && std::isfinite(p.max - p.min), p,
            "the bounds {} to {} are reversed or not finite", p.min, p.max);
    require(!logarithmic || p.min > 0, p, "a log scale needs a min above 0, and not {}", p.min);
    require(!p.periodic || (!logarithmic && !p.integer), p,
            "a periodic parameter cannot also be integer or on a log scale");
    if (p.integer) {
      require(std::ceil(p.min) <= p.max, p, "there is no whole number from {} to {}", p.min, p.max);
      p.min = std::ceil(p.min);
      p.max = std::floor(p.max);
    }
  }
  const int size = p.size.value_or(1);
  require(size > 0, p, "size {} is below 1", size);
  require(p.start.size() <= 1 || std::ssize(p.start) == size, p,
          "start has {} numbers, and size is {}", p.start.size(), size);
  for (const double start : p.start) check_start(p, start);
}

Axis axis_of(const Parameter& p, double start) {
  if (!p.values.empty()) {
    const auto place = static_cast<double>(std::ranges::find(p.values, start) - p.values.begin());
    return {
        {0, static_cast<double>(p.values.size())}, std::isnan(start) ? start : place + 0.5, true};
  }
  // An integer's range is widened by a half, so that its end values are as likely as the others. A
  // period is widened by a quarter at each end, so that every phase lies somewhere away from the
  // bounds.
  double margin = p.integer ? 0.5 : 0;
  if (p.periodic) margin = (p.max - p.min) / 4;
  Axis axis{{p.min - margin, p.max + margin}, start, p.integer, p.periodic};
  if (p.scale == Scale::log) {
    // Widened a little, so that exp reaches the bounds despite rounding.
    const auto widened = [](double bound, double sign) {
      return std::log(bound) + sign * 1e-15 * (1 + std::abs(std::log(bound)));
    };
    axis = {{widened(axis.lower, -1), widened(axis.upper, 1)}, std::log(start), p.integer};
  }
  return axis;
}

Expr value_of(const Parameter& p, Expr x) {
  if (!p.values.empty()) return x.graph->lookup(x.graph->list(p.values), x);
  if (p.scale == Scale::linear && !p.integer && !p.periodic) return x;
  if (p.scale == Scale::log) x = apply(Op::exp, x);
  if (p.integer) x = apply(Op::floor, x + 0.5);
  const double period = p.max - p.min;
  if (p.periodic) x = x - apply(Op::floor, (x - p.min) * (1 / period)) * period;
  return confine(x, like(x, p.min), like(x, p.max));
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
      elements_.push_back({number, i, is_fixed(p) ? -1 : static_cast<int>(axes_.size())});
      if (is_fixed(p)) continue;
      axes_.push_back(axis_of(p, p.start.empty() ? std::numeric_limits<double>::quiet_NaN()
                                                 : p.start[i % p.start.size()]));
    }
  }
}

std::string Space::name(const Element& element) const {
  const Parameter& p = parameter(element);
  return p.size ? fmt::format("{}[{}]", p.name, element.index) : p.name;
}

bool Space::is_at_bound(const Element& element, double value) const {
  const Parameter& p = parameter(element);
  if (p.periodic || !p.values.empty()) return false;
  // A yes-or-no choice is always at one end.
  if (p.integer) return p.max - p.min > 1 && (value == p.min || value == p.max);
  return swarmfit::is_at_bound(value, p.min, p.max);
}

std::vector<Expr> Space::define(Graph& graph, Scope& scope,
                                const std::function<Expr(int)>& coordinate) const {
  std::vector<Expr> pieces;
  for (const Element& first : elements_) {
    if (first.index > 0) continue;
    const Parameter& p = parameter(first);
    Value value;
    if (first.axis < 0 || coordinate) {
      std::vector<Expr> items(p.size.value_or(1));
      for (int i = 0; i < std::ssize(items); ++i) {
        items[i] = first.axis < 0 ? graph.constant(p.min) : value_of(p, coordinate(first.axis + i));
      }
      value = p.size ? Value::list(items) : Value::number(items[0]);
    } else {
      const Expr x = value_of(p, graph.load(Op::coordinate, first.axis, p.size.value_or(0)));
      value = p.size ? Value::vector(x) : Value::number(x);
    }
    scope.define(p.name, value);
    std::ranges::copy(value.pieces(), std::back_inserter(pieces));
  }
  return pieces;
}

}  // namespace swarmfit::formula
