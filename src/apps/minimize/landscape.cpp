#include "apps/minimize/landscape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace swarmfit::minimization {
namespace {

double miss_of(const Landscape::Constraint& constraint, double value) {
  if (std::isnan(value)) return infinity<double>();
  return constraint.is_equality ? std::abs(value) : std::max(value, 0.0);
}

}  // namespace

Problem problem_on(const Form& form, std::span<const Axis> axes) {
  Problem problem;
  problem.form = form;
  problem.axes.assign(axes.begin(), axes.end());
  return problem;
}

bool Landscape::has_start() const {
  return std::ranges::any_of(axes, [](const Axis& axis) { return !std::isnan(axis.start); });
}

Point Landscape::visit(std::vector<double> x) const {
  std::vector<double> values(constraints.size());
  const double cost = evaluate(x, values);
  double violation = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double miss = miss_of(constraints[i], values[i]);
    if (miss > tolerance) violation += miss / constraints[i].scale;
  }
  if (violation == 0 && !std::isfinite(cost)) violation = infinity<double>();
  return {std::move(x), cost, violation};
}

std::string Landscape::explain_violation(const Point& point) const {
  if (!std::isfinite(point.violation))
    return constraints.empty() ? "no point was found where the cost is finite"
                               : "no point was found where every formula is finite";
  if (constraints.empty()) return {};
  std::vector<double> misses(constraints.size());
  std::ignore = evaluate(point.x, misses);
  std::size_t worst = 0;
  for (std::size_t i = 0; i < misses.size(); ++i) {
    misses[i] = miss_of(constraints[i], misses[i]);
    // A polish leaves far less than the tolerance, unless the point lives on it.
    if (misses[i] <= (point.is_solution() ? tolerance / 10 : tolerance)) misses[i] = 0;
    if (misses[i] / constraints[i].scale > misses[worst] / constraints[worst].scale) worst = i;
  }
  if (misses[worst] == 0) return {};
  const std::string& origin = origins[constraints[worst].origin];
  if (point.is_solution()) {
    return fmt::format(
        "{}: it is missed by {:.3g}, which `tolerance` allows; lower that if it matters", origin,
        misses[worst]);
  }
  return fmt::format(
      "{}: no point was found where all constraints hold; the nearest misses this one by {:.3g}, "
      "and `tolerance` is {}",
      origin, misses[worst], tolerance);
}

}  // namespace swarmfit::minimization
