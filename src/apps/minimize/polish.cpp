#include "apps/minimize/polish.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace swarmfit::minimization {
namespace {

// A pass evaluates the point before and after it, and once more to compare the two.
constexpr int kPassOverhead = 3;
constexpr int kShortestPass = kPassOverhead + 2;
// With more evaluations, a constrained polish makes several passes, since the scales that it
// measured at the start may have misled it.
constexpr int kEnoughToRepeat = 2000;
constexpr double kGainWorthAPass = 1e-9;

// An estimated gradient is slightly wrong, and near the bottom no line search along it succeeds.
constexpr int kMostMisses = 8;
// A step is slow if it gains less than this share of the lag behind the rival.
constexpr double kSlow = 1e-3;
constexpr int kMostSlowSteps = 3;
// It bounds the memory for the points of a gradient.
constexpr std::size_t kDifferencesAtOnce = 256;

}  // namespace

Polish::Polish(const Objective& objective, Solution start, int evaluations, double rival)
    : best_(objective.is_black_box ? std::move(start) : objective.solution_at(std::move(start.x))),
      limit_(evaluations),
      is_done_(evaluations < kShortestPass),
      rival_(rival) {
  if (!objective.is_black_box) return;
  set_box(objective, false);
  if (best_.is_feasible() && evaluations >= std::ssize(best_.x) + 3) {
    lbfgs_ = Lbfgs(box_.ranges, box_.units, best_.x, evaluations);
  }
  judge_black_box();
}

// A coordinate's unit is its range at first, and its own size once the point is nearly right.
void Polish::set_box(const Objective& objective, bool is_near_the_end) {
  constexpr double kLeastUnit = 1e-6;
  box_ = {};
  for (std::size_t d = 0; d < best_.x.size(); ++d) {
    const Axis& axis = objective.axes[d];
    const double x = best_.x[d];
    const double width = axis.discrete ? 0 : axis.width();
    const double margin = axis.periodic ? width : 0;
    box_.units.push_back(is_near_the_end ? std::clamp(std::abs(x), kLeastUnit * width, width)
                                         : width);
    box_.ranges.push_back(axis.discrete ? Range{x, x}
                                        : Range{axis.lower - margin, axis.upper + margin});
  }
}

Solution Polish::best(const Objective& objective) const {
  Solution result = best_;
  if (is_in_pass_) result.keep_better(objective.solution_at(lbfgs_.x()));
  return result;
}

void Polish::step(const Objective& objective) {
  if (lbfgs_.need() == Lbfgs::Need::cost) {
    ++evaluations_;
    lbfgs_.tell_cost(lagrangian_.merit(objective, lbfgs_.ask()));
    if (lbfgs_.need() == Lbfgs::Need::gradient) {
      lbfgs_.tell_gradient(lagrangian_.gradient(objective, lbfgs_.ask()));
    }
    return;
  }
  if (!is_in_pass_) begin_pass(objective);
  const int left = lagrangian_.evaluations_left() - lbfgs_.evaluations();
  const std::optional<int> descent =
      lagrangian_.next_descent(objective, box_, lbfgs_.x(), lbfgs_.evaluations());
  evaluations_ += left - lagrangian_.evaluations_left();
  if (descent) {
    lbfgs_ = Lbfgs(box_.ranges, box_.units, lagrangian_.x(), *descent);
  } else {
    end_pass(objective);
  }
}

void Polish::begin_pass(const Objective& objective) {
  may_repeat_ = !objective.constraints.empty() && evaluations_left() > kEnoughToRepeat;
  const int share = may_repeat_ ? evaluations_left() / 4 : evaluations_left();
  set_box(objective, passes_ > 0);
  lagrangian_ = AugmentedLagrangian(objective, best_.x, share - kPassOverhead);
  evaluations_ += kPassOverhead;
  is_in_pass_ = true;
}

void Polish::end_pass(const Objective& objective) {
  Solution after = objective.solution_at(lagrangian_.x());
  // The start may owe a lower cost only to the tolerance, which is for accepting a result. The gain
  // from that is known to first order, and may be far more where it is not small.
  constexpr double kSmallGain = 1e-4;
  const double unfair = lagrangian_.unfair_gain(objective, best_.x);
  const bool lives_on_tolerance = unfair > kSmallGain * std::abs(after.cost) &&
                                  lagrangian_.unfair_gain(objective, after.x) < kSmallGain * unfair;
  const bool is_fairer =
      after.is_feasible() && (lives_on_tolerance || after.cost < best_.cost + unfair);
  const bool has_gained =
      after.is_feasible() &&
      (!best_.is_feasible() || best_.cost - after.cost > kGainWorthAPass * std::abs(after.cost));
  if (is_fairer || after.beats(best_)) best_ = std::move(after);
  is_done_ = !may_repeat_ || (passes_ > 0 && !has_gained) || evaluations_left() < kShortestPass;
  is_in_pass_ = false;
  lbfgs_ = {};
  ++passes_;
}

// A step toward the middle of the range. It is about the root of the rounding error, beside the
// range and beside x itself, and always long enough to change x.
double Polish::nudged(std::size_t d) const {
  const Range& range = box_.ranges[d];
  const double x = lbfgs_.ask()[d];
  const double scale = std::clamp(std::abs(x), std::min(range.width() / 10, 1.0), range.width());
  const double step = std::max(1.5e-8 * scale, 1e-15 * std::abs(x));
  return range.clamp(x - range.lower < range.width() / 2 ? x + step : x - step);
}

void Polish::ask(std::vector<double>& points) const {
  const std::vector<double>& x = lbfgs_.ask();
  const std::size_t first = differences_.size();
  const std::size_t last =
      lbfgs_.need() == Lbfgs::Need::cost ? 1 : std::min(first + kDifferencesAtOnce, x.size() + 1);
  points.clear();
  for (std::size_t k = first; k < last; ++k) {
    points.insert(points.end(), x.begin(), x.end());
    if (k > 0) points[(k - first) * x.size() + k - 1] = nudged(k - 1);
  }
}

void Polish::tell(std::span<const double> costs) {
  evaluations_ += static_cast<int>(costs.size());
  const std::vector<double>& x = lbfgs_.ask();
  if (lbfgs_.need() == Lbfgs::Need::cost) {
    const double cost = costs[0];
    ++misses_;
    if (cost < best_.cost) {
      misses_ = 0;
      slow_steps_ = best_.cost - cost < kSlow * (cost - rival_) ? slow_steps_ + 1 : 0;
      best_ = Solution::unconstrained(x, cost);
    }
    lbfgs_.tell_cost(cost);
  } else {
    differences_.insert(differences_.end(), costs.begin(), costs.end());
    if (differences_.size() <= x.size()) return;
    std::vector<double> gradient(x.size());
    for (std::size_t d = 0; d < x.size(); ++d) {
      const double step = nudged(d) - x[d];
      if (step != 0) gradient[d] = (differences_[1 + d] - differences_[0]) / step;
    }
    differences_.clear();
    lbfgs_.tell_gradient(std::move(gradient));
  }
  judge_black_box();
}

void Polish::judge_black_box() {
  while (lbfgs_.need() == Lbfgs::Need::cost && lbfgs_.ask() == best_.x)
    lbfgs_.tell_cost(best_.cost);
  // A gradient is of use only if a trial point can follow it.
  const auto needed = lbfgs_.need() == Lbfgs::Need::gradient ? std::ssize(best_.x) + 2 : 1;
  is_done_ = lbfgs_.need() == Lbfgs::Need::nothing || evaluations_left() < needed ||
             misses_ >= kMostMisses || slow_steps_ >= kMostSlowSteps;
}

}  // namespace swarmfit::minimization
