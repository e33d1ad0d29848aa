// Tells an observer of the best feasible point so far, in the user's own terms.
#pragma once

#include <cmath>
#include <limits>

#include "apps/minimize/policy.hpp"

namespace swarmfit::minimization {

class Tracer {
 public:
  Tracer(const Setup& setup, const runtime::Observer& observer, const Policy& policy)
      : objective_(*setup.objective), observer_(observer), policy_(policy) {}

  [[nodiscard]] bool is_on() const { return observer_.trace != nullptr; }
  // Whether each iteration must be traced.
  [[nodiscard]] bool is_close() const {
    return is_on() &&
           std::max(iteration_, policy_.effort().iterations) < observer_.traced_iterations;
  }

  // A fitness is a cost only if the equalities are not loosened.
  [[nodiscard]] bool is_news(const Search& search, double fitness) const {
    return search.plan().looseness == 0 && fitness < std::min(cost_, objective_.infeasible_fitness);
  }
  void note(const Solution& point) {
    if (!point.is_feasible() || !(point.cost < cost_)) return;
    cost_ = point.cost;
    reading_ = objective_.read(point.x);
  }

  // `more` is what has been spent beyond the policy's counts.
  void trace(const Tally& more, bool is_polish) {
    note(policy_.best());
    const std::int64_t iteration = policy_.effort().iterations + more.iterations;
    if (iteration <= iteration_ && !is_polish) return;
    iteration_ = std::max(iteration_, iteration);
    const double cost = std::isinf(cost_) ? std::numeric_limits<double>::quiet_NaN() : cost_;
    observer_.trace({iteration_, objective_.sign * cost, watch_.milliseconds(),
                     policy_.effort().evaluations + more.evaluations(), reading_.values,
                     is_polish});
  }

 private:
  const Objective& objective_;
  const runtime::Observer& observer_;
  const Policy& policy_;
  Stopwatch watch_;
  std::int64_t iteration_ = 0;
  double cost_ = infinity<double>();
  Reading reading_;
};

}  // namespace swarmfit::minimization
