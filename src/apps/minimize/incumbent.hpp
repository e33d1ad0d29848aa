// The best cost so far, which is all that a search knows of the others.
#pragma once

#include <algorithm>
#include <cmath>

#include "problem/solution.hpp"

namespace swarmfit::minimization {

struct Incumbent {
  double cost = infinity<double>();   // until a feasible point is found
  double scale = 0;                   // the usual size of a cost, but at most 1
  double elsewhere = not_a_number();  // the cost far from any minimum, if one is known

  // Two costs agree if they differ by less. Near zero, the scale stands in for their size. A large
  // constant in the cost widens it only by its rounding.
  [[nodiscard]] double tolerance(double near) const {
    const double within_spread = 1e-6 * std::abs(elsewhere - near) + 1e-14 * std::abs(near);
    return std::fmin(1e-8 * std::abs(near), within_spread) + 1e-11 * scale;
  }

  [[nodiscard]] bool agrees_with(const Solution& point, double slack = 1) const {
    return point.is_feasible() && std::abs(point.cost - cost) <= slack * tolerance(point.cost);
  }

  // Whether a search that has moved between these points gains fast enough to catch up.
  [[nodiscard]] bool is_worth_pursuing(const Solution& from, const Solution& to) const {
    constexpr double kLeastShareOfLag = 1e-3;
    constexpr double kMostViolationLeft = 0.99;
    if (!to.is_feasible() || !from.is_feasible()) {
      return to.violation < kMostViolationLeft * from.violation;
    }
    return from.cost - to.cost > std::max(tolerance(to.cost), kLeastShareOfLag * (to.cost - cost));
  }

  void serialize(auto& archive) { archive(cost, scale, elsewhere); }
};

}  // namespace swarmfit::minimization
