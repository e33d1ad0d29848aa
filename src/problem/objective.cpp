#include "problem/objective.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "portable/numeric/random.hpp"
#include "problem/status.hpp"

namespace swarmfit::inline problem {
namespace {

double miss_of(const Objective::Constraint& constraint, double value) {
  if (std::isnan(value)) return infinity<double>();
  return constraint.is_equality ? std::abs(value) : std::max(value, 0.0);
}

}  // namespace

double Objective::evaluate(std::span<const double> x, std::span<double> /*values*/) const {
  double cost = 0;
  fitness(x, 0, {&cost, 1});
  return cost;
}

void Objective::differentiate(std::span<const double> /*x*/, std::span<const double> /*weights*/,
                              std::span<double> /*gradient*/) const {
  throw std::logic_error("this objective has no gradient");
}

std::vector<std::string> Objective::names() const {
  std::vector<std::string> result(axes.size());
  for (std::size_t d = 0; d < axes.size(); ++d) result[d] = fmt::format("x[{}]", d);
  return result;
}

Reading Objective::read(std::span<const double> x) const {
  Reading reading{{x.begin(), x.end()}};
  for (std::size_t d = 0; d < x.size(); ++d) {
    if (is_at_bound(x[d], axes[d].lower, axes[d].upper)) reading.at_bound = true;
  }
  return reading;
}

bool Objective::has_start() const {
  return std::ranges::any_of(axes, [](const Axis& axis) { return !std::isnan(axis.start); });
}

Solution Objective::solution_at(std::vector<double> x) const {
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

// A wall beside the point lies on one side of almost any direction, so two opposite steps find it.
bool Objective::is_against_overflow(std::span<const double> x) const {
  constexpr double kStep = 1e-6;
  if (is_black_box) return false;
  std::vector<double> near(x.size());
  std::vector<double> values(constraints.size());
  for (const double way : {-1.0, 1.0}) {
    for (int d = 0; d < std::ssize(x); ++d) {
      const double share = 1 + uniform(draw({0, 0}, 0U, d, kPositionRound)[0]);
      const double step = kStep * share * std::max(std::abs(x[d]), kStep * axes[d].width());
      const double moved = x[d] + (d % 2 == 0 ? way : -way) * step;
      // A bound that the user has set at the wall is no surprise.
      const bool stays = axes[d].discrete || moved <= axes[d].lower || moved >= axes[d].upper;
      near[d] = stays ? x[d] : moved;
    }
    if (!std::isfinite(evaluate(near, values))) return true;
  }
  return false;
}

std::string Objective::explain_violation(const Solution& point) const {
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
    if (misses[i] <= (point.is_feasible() ? tolerance / 10 : tolerance)) misses[i] = 0;
    if (misses[i] / constraints[i].scale > misses[worst] / constraints[worst].scale) worst = i;
  }
  if (misses[worst] == 0) return {};
  const std::string& origin = origins[constraints[worst].origin];
  if (point.is_feasible()) {
    return fmt::format(
        "{}: it is missed by {:.3g}, which `tolerance` allows; lower that if it matters", origin,
        misses[worst]);
  }
  return violation_message(origin, misses[worst], tolerance);
}

std::string violation_message(const std::string& origin, double miss, double tolerance) {
  return fmt::format(
      "{}: no point was found where all constraints hold; the nearest misses this one by {:.3g}, "
      "and `tolerance` is {}",
      origin, miss, tolerance);
}

}  // namespace swarmfit::inline problem
