// The one type for a best point.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline problem {

// A lower cost is better, for `maximize` too. Until a point is found, x is empty.
struct Solution {
  std::vector<double> x;
  double cost = infinity<double>();
  double violation = infinity<double>();  // 0 if every constraint holds within the tolerance

  // Where there are no constraints, only a cost that is not finite makes a point infeasible.
  static Solution unconstrained(std::vector<double> x, double cost) {
    return {std::move(x), cost, std::isfinite(cost) ? 0 : infinity<double>()};
  }

  [[nodiscard]] bool is_feasible() const { return violation == 0; }

  // Deb's rules (2000): a feasible point beats all others, and of two others the less infeasible.
  [[nodiscard]] bool beats(const Solution& other) const {
    if (x.empty() || other.x.empty()) return !x.empty();
    return violation == other.violation ? is_feasible() && cost < other.cost
                                        : violation < other.violation;
  }

  void keep_better(Solution other) {
    if (other.beats(*this)) *this = std::move(other);
  }

  void serialize(auto& archive) { archive(x, cost, violation); }
};

}  // namespace swarmfit::inline problem
