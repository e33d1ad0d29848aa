// The best cost so far, which is all that a search knows of the others.
#pragma once

#include <algorithm>
#include <cmath>

#include "problem/solution.hpp"

namespace swarmfit::minimization {

struct Incumbent {
  double cost = infinity<double>();  // until a feasible point is found
  double scale = 0;                  // the usual size of a cost, but at most 1

  // Two costs agree if they differ by less. Near zero, the scale stands in for their size.
  [[nodiscard]] double tolerance(double near) const {
    return 1e-8 * std::abs(near) + 1e-11 * scale;
  }

  [[nodiscard]] bool agrees_with(const Solution& point) const {
    return point.is_feasible() && std::abs(point.cost - cost) <= tolerance(point.cost);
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

  void serialize(auto& archive) { archive(cost, scale); }
};

}  // namespace swarmfit::minimization
