// Scales, rounding, periods and lists of values, for one element or for a whole vector.
#include "formula/parameter_value.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "formula/join.hpp"

namespace swarmfit::formula {
namespace {

// Makes a node of a number that follows from an element's bounds.
using FromBounds = std::function<Expr(double (*)(Range))>;

Expr transformed(const Parameter& p, Expr x, const FromBounds& from_bounds) {
  if (!p.values.empty()) return x.graph->lookup(x.graph->list(p.values), x);
  if (p.scale == Scale::linear && !p.integer && !p.periodic) return x;
  if (p.scale == Scale::log) x = apply(Op::exp, x);
  if (p.integer) x = apply(Op::floor, x + 0.5);
  const Expr lower = from_bounds([](Range bounds) { return bounds.lower; });
  if (p.periodic) {
    const Expr period = from_bounds([](Range bounds) { return bounds.width(); });
    const Expr frequency = from_bounds([](Range bounds) { return 1 / bounds.width(); });
    x = x - apply(Op::floor, (x - lower) * frequency) * period;
  }
  return confine(x, lower, from_bounds([](Range bounds) { return bounds.upper; }));
}

bool shares_bounds(const Parameter& p) { return p.min.size() == 1 && p.max.size() == 1; }

}  // namespace

Value with_whole_ranges(const Parameter& p, const Value& value) {
  if (!p.values.empty()) {
    const bool are_whole =
        std::ranges::all_of(p.values, [](double v) { return v == std::floor(v); });
    return are_whole ? value.whole_within({{p.values.front(), p.values.back()}}) : value;
  }
  if (!p.integer) return value;
  std::vector<Range> ranges(shares_bounds(p) ? 1 : p.size.value_or(1));
  for (int i = 0; i < std::ssize(ranges); ++i) ranges[i] = p.bounds(i);
  return value.whole_within(std::move(ranges));
}

Value parameter_value(Graph& graph, const Parameter& p, int first_axis,
                      const std::optional<RelaxedRow>& relaxed) {
  const int size = p.size.value_or(1);
  const auto shape_of = [&](int count) { return p.size ? Shape::vector(count) : Shape(); };
  std::vector<int> free;
  std::vector<double> fixed;
  for (int i = 0; i < size; ++i) {
    if (p.is_fixed(i)) fixed.push_back(p.bounds(i).lower);
    if (!p.is_fixed(i)) free.push_back(i);
  }
  const auto free_count = static_cast<int>(free.size());
  const auto fixed_value = [&] {
    return Value::known(graph, fixed, shape_of(size - free_count), Source::data);
  };
  if (free.empty()) return fixed_value();

  const FromBounds from_bounds = [&](double (*number)(Range)) {
    if (shares_bounds(p)) return graph.datum(number(p.bounds(0)));
    std::vector<double> numbers(free.size());
    std::ranges::transform(free, numbers.begin(), [&](int i) { return number(p.bounds(i)); });
    return graph.list(numbers);
  };
  const Expr x = graph.load(Op::coordinate, first_axis, p.size ? free_count : 0);
  const auto between_ends = [&] {
    const Expr lower = graph.load(Op::row, relaxed->lower + first_axis, x.length());
    return lower + x * (graph.load(Op::row, relaxed->upper + first_axis, x.length()) - lower);
  };
  const bool is_relaxed = relaxed && (p.integer || !p.values.empty());
  Value value(is_relaxed ? between_ends() : transformed(p, x, from_bounds), shape_of(free_count));
  if (!fixed.empty()) {
    std::vector<int> positions(size);
    for (int i = 0, next_free = 0, next_fixed = free_count; i < size; ++i) {
      positions[i] = p.is_fixed(i) ? next_fixed++ : next_free++;
    }
    value = join(std::array{value, fixed_value()}).take(positions, shape_of(size));
  }
  return with_whole_ranges(p, value);
}

Value written_parameter_value(Graph& graph, const Parameter& p, int first_axis,
                              const std::function<Expr(int)>& coordinate) {
  std::vector<Expr> items(p.size.value_or(1));
  for (int i = 0, axis = first_axis; i < std::ssize(items); ++i) {
    const FromBounds from_bounds = [&](double (*number)(Range)) {
      return graph.constant(number(p.bounds(i)));
    };
    items[i] = p.is_fixed(i) ? graph.constant(p.bounds(i).lower)
                             : transformed(p, coordinate(axis++), from_bounds);
  }
  return with_whole_ranges(p, p.size ? Value::list(items) : Value::number(items[0]));
}

}  // namespace swarmfit::formula
