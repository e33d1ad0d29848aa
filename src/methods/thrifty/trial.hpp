// What the methods for black boxes share. Each is plain state that asks for a group of points, and
// is told a trial for each. They are built to need few calls, and may compute much between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "methods/portable_bytes.hpp"
#include "problem/solution.hpp"

namespace swarmfit::inline methods {

using Point = std::vector<double>;

// A call that failed has an infinite cost and no constraints.
struct Trial : Solution {
  // Each must be at most 0. An equality is two of them, with opposite signs.
  std::vector<double> constraints;
  // For a Pareto front. The cost is then the first of them.
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::vector<double> objectives = {};

  [[nodiscard]] bool has_failed() const { return std::isinf(cost); }
  void serialize(auto& archive) { archive(x, cost, violation, constraints, objectives); }
};

// A coordinate. A discrete one is cut into cells, and all points of a cell are the same value.
struct Dimension : Range {
  // The cells have a width of 1, except for whole numbers on a log scale. Names have no order.
  enum class Kind : std::uint8_t { continuous, ordered, log_ordered, name };

  Kind kind = Kind::continuous;

  [[nodiscard]] bool is_discrete() const { return kind != Kind::continuous; }
  [[nodiscard]] double cells() const {
    return std::round(kind == Kind::log_ordered ? std::exp(upper) - std::exp(lower) : width());
  }
  // Cells count from 0.
  [[nodiscard]] double cell_of(double x) const {
    const double way = kind == Kind::log_ordered ? std::exp(x) - std::exp(lower) : x - lower;
    return std::clamp(std::floor(way), 0.0, cells() - 1);
  }
  [[nodiscard]] double middle_of(double cell) const {
    const double way = std::clamp(cell, 0.0, cells() - 1) + 0.5;
    return kind == Kind::log_ordered ? std::log(std::exp(lower) + way) : lower + way;
  }
  [[nodiscard]] double snapped(double x) const {
    return is_discrete() ? middle_of(cell_of(x)) : clamp(x);
  }
  [[nodiscard]] double cell_width(double x) const {
    return kind == Kind::log_ordered ? std::exp(-x) : 1;
  }
  [[nodiscard]] double at(double share) const { return snapped(std::lerp(lower, upper, share)); }
};

void serialize(auto& archive, Dimension& d) { archive(d.lower, d.upper, d.kind); }

// No range is empty.
using Box = std::vector<Dimension>;

}  // namespace swarmfit::inline methods
