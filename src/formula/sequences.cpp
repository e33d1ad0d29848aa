#include "formula/sequences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <vector>

#include "formula/elementwise.hpp"

namespace swarmfit::formula {
namespace {

bool is_plain_vector(const Value& value) {
  return value.rank() == 1 && !value.shape().is_ragged() && value.shape().size() > 0;
}

// NaN passes through, and the ends are level.
Expr between_knots(Expr x, Expr left, Expr right, Expr from, Expr to) {
  const Expr share =
      apply(Op::min, apply(Op::max, (x - left) / (right - left), like(x, 0)), like(x, 1));
  return from + (to - from) * share;
}

// Bisection finds the two knots, so thousands of them cost little. `place(i)` and `height(i)` read
// them at a computed index. Knots that repeat the last one are never chosen.
Expr among_knots(Expr x, int knots, const auto& place, const auto& height) {
  const int last = std::max(knots - 2, 0);  // the last knot that starts a line
  x = apply(Op::min, x, place(like(x, knots - 1)));
  Expr index = like(x, 0);
  for (auto step = static_cast<int>(std::bit_floor(static_cast<unsigned>(last))); step > 0;
       step /= 2) {
    const Expr next = apply(Op::min, index + step, like(x, last));
    index = select(place(next) < x, next, index);
  }
  return between_knots(x, place(index), place(index + 1), height(index), height(index + 1));
}

Expr among_known_knots(Expr x, Expr places, Expr heights) {
  return among_knots(
      x, places.length(), [&](Expr i) { return x.graph->lookup(places, i); },
      [&](Expr i) { return x.graph->lookup(heights, i); });
}

Value along_columns(const Value& x, Expr places, Expr heights) {
  const int points = places.length();
  Graph& graph = x.graph();
  std::vector<Expr> items;
  items.reserve(x.shape().size());
  for (int k = 0; k < x.shape().size(); ++k) {
    items.push_back(among_knots(
        x.element(k), points,
        [&](Expr i) { return graph.along_curve(Op::pick, points, places, i); },
        [&](Expr i) { return graph.along_curve(Op::pick, points, heights, i); }));
  }
  return x.rank() == 0 ? Value::number(items[0]) : Value::list(std::move(items));
}

}  // namespace

bool is_column(const Value& x) {
  return x.shape().is_one_number() && !x.is_known() && x.node().length() > 0;
}

Value convolution(const Value& u, const Value& v) {
  if (u.rank() > 0 || v.rank() > 0 || !(is_column(u) || is_column(v))) {
    throw FormulaError("convolve works over a fit's curve, on two formulas of its columns");
  }
  const int points = std::max(u.node().length(), v.node().length());
  return Value::number(u.graph().along_curve(Op::convolve, points, u.node(), v.node()));
}

Value cumulative_sum(const Value& vector) {
  if (is_column(vector)) {
    const Expr terms = vector.node();
    return Value::number(vector.graph().along_curve(Op::cumsum, terms.length(), terms));
  }
  if (!is_plain_vector(vector)) throw FormulaError("cumsum works on a vector of one size");
  const int size = vector.shape().size();
  if (vector.is_known()) {
    std::vector<double> sums = vector.numbers();
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += i % size == 0 ? 0 : sums[i - 1];
    return Value::known(vector.graph(), std::move(sums), vector.shape(), vector.source());
  }
  std::vector<Expr> sums{vector.element(0)};
  for (int i = 1; i < size; ++i) sums.push_back(sums.back() + vector.element(i));
  return Value::list(std::move(sums), vector.shape().loop);
}

Value interpolate(const Value& x, const Value& places, const Value& heights) {
  if (is_column(places) && heights.rank() == 0 && x.shape().size() > 0) {
    return along_columns(x, places.node(), heights.node());
  }
  const int knots = places.shape().size();
  if (!is_plain_vector(places) || !is_plain_vector(heights) || heights.shape().size() != knots ||
      knots < 2) {
    throw FormulaError(
        "interp takes two vectors of one size after its first argument: the places of at least two "
        "knots, and their heights; in a fit, both may be columns");
  }
  const bool are_places_known = places.has_numbers() && !places.shape().loop;
  const std::vector<double> numbers = are_places_known ? places.numbers() : std::vector<double>();
  if (const auto fall = std::ranges::adjacent_find(numbers, std::greater_equal());
      fall != numbers.end()) {
    throw FormulaError(
        fmt::format("the places of interp must rise, but {} follows {}", fall[1], fall[0]));
  }
  if (are_places_known && heights.has_numbers() && !heights.shape().loop) {
    const std::vector<double> levels = heights.numbers();
    return for_each_element({&x, 1}, [&](std::span<const Expr> at) {
      // Known arguments are computed in a graph of their own.
      const bool is_own = at[0].graph == &x.graph();
      return among_known_knots(at[0], is_own ? places.node() : at[0].graph->list(numbers),
                               is_own ? heights.node() : at[0].graph->list(levels));
    });
  }
  const auto knot = [](const Value& all, int i) {
    return Value(all.element(i), Shape::number(all.shape().loop));
  };
  Value result = knot(heights, 0);
  for (int i = 1; i < knots; ++i) {
    const std::array parts{
        x, knot(places, i - 1), knot(places, i), knot(heights, i - 1), knot(heights, i), result};
    result = for_each_element(parts, [&](std::span<const Expr> p) {
      const Expr line = between_knots(p[0], p[1], p[2], p[3], p[4]);
      return i == 1 ? line : select(p[0] < p[1], p[5], line);
    });
  }
  return result;
}

}  // namespace swarmfit::formula
