#include "swarmfit/solve/blind_polish.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "swarmfit/solve/quasi_newton.hpp"

namespace swarmfit {

Found blind_polish(const Landscape& landscape, Meter& meter, Found start, std::int64_t evaluations,
                   double rival) {
  const std::int64_t last_evaluation = meter.evaluations + evaluations;
  const std::int64_t gradient_cost = std::ssize(landscape.axes) + 1;
  if (!std::isfinite(start.rank) || evaluations < gradient_cost + 2) return start;

  // An estimated gradient is slightly wrong, and near the bottom no line search along it succeeds.
  constexpr int kMostMisses = 8;
  constexpr int kMostSlowSteps = 3;
  int misses = 0;
  int slow_steps = 0;
  Found best = std::move(start);
  const auto is_over = [&] {
    meter.report();
    return misses >= kMostMisses || slow_steps >= kMostSlowSteps ||
           meter.evaluations >= last_evaluation || meter.outside_stop(true) != Stop::running;
  };

  SmoothProblem problem;
  for (std::size_t d = 0; d < best.x.size(); ++d) {
    const Axis& axis = landscape.axes[d];
    problem.ranges.push_back(axis.discrete ? 0 : axis.upper - axis.lower);
    problem.lower.push_back(axis.discrete ? best.x[d] : axis.lower);
    problem.upper.push_back(axis.discrete ? best.x[d] : axis.upper);
  }
  problem.give_up = is_over;
  problem.evaluate = [&](std::span<const double> x) {
    if (std::ranges::equal(x, best.x)) return best.rank;
    if (is_over()) return infinity<double>();
    ++meter.evaluations;
    const double cost = landscape.evaluate(x, {});
    ++misses;
    if (cost < best.rank) {
      misses = 0;
      slow_steps = best.rank - cost < 1e-3 * (cost - rival) ? slow_steps + 1 : 0;
      best = {{x.begin(), x.end()}, cost};
    }
    return cost;
  };
  problem.differentiate = [&](std::span<const double> x, std::span<double> gradient) {
    std::ranges::fill(gradient, 0);
    if (is_over() || meter.evaluations + gradient_cost >= last_evaluation) return;
    meter.evaluations += gradient_cost;
    constexpr double kWeight = 1;
    landscape.differentiate(x, {&kWeight, 1}, gradient);
  };
  std::vector<double> x = best.x;
  quasi_newton(problem, x, static_cast<int>(evaluations));
  return best;
}

}  // namespace swarmfit
