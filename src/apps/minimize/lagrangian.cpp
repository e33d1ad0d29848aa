#include "apps/minimize/lagrangian.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "portable/numeric/random.hpp"

namespace swarmfit::minimization {
namespace {

constexpr int kMostUpdates = 30;
// The penalty grows whenever a descent fails to cut the miss to a quarter.
constexpr double kFirstPenalty = 100;
constexpr double kPenaltyGrowth = 10;
constexpr double kMostPenalty = 1e9;
constexpr double kWantedProgress = 4;
// Misses are in units of a constraint's scale. From farther off, the constraints may no longer pull
// the point back.
constexpr double kFarthestMiss = 0.05;
constexpr double kNoMiss = 1e-10;

// The evaluations that measure the scales, and the length of their steps as a share of the units.
constexpr int kProbes = 8;
constexpr double kProbeStep = 1e-3;

}  // namespace

AugmentedLagrangian::AugmentedLagrangian(const Objective& objective, std::vector<double> x,
                                         int evaluations)
    : x_(std::move(x)),
      left_(evaluations),
      reserve_(evaluations / 10),
      penalty_(kFirstPenalty),
      values_(objective.constraints.size()),
      scales_(1 + values_.size(), 1),
      multipliers_(values_.size()),
      weights_(1 + values_.size()) {}

std::optional<int> AugmentedLagrangian::next_descent(const Objective& objective,
                                                     const LocalBox& box,
                                                     const std::vector<double>& end, int used) {
  left_ -= used;
  if (stage_ == Stage::begin) {
    stage_ = values_.empty() ? Stage::descend : Stage::approach;
    if (values_.empty()) return left_;
    if (left_ < 3 * kProbes) return std::nullopt;
    measure_scales(objective, box);
    return reserve_;
  }
  if (stage_ == Stage::restore || values_.empty()) {
    x_ = end;
    return std::nullopt;
  }
  bool has_converged = false;
  if (std::exchange(stage_, Stage::descend) == Stage::descend) {
    has_converged = update_multipliers(objective, end);
  } else if (std::exchange(x_, end) != end) {
    measure_scales(objective, box);
  }
  // No descent takes more than a quarter, so that several updates are left.
  if (!has_converged && updates_ < kMostUpdates && left_ > reserve_ + 2) {
    return std::max((left_ - reserve_) / 4, 2);
  }
  final_multipliers_ = std::exchange(multipliers_, std::vector<double>(values_.size()));
  stage_ = Stage::restore;
  return left_;
}

double AugmentedLagrangian::next_multiplier(const Objective& objective, std::size_t i) const {
  const double multiplier = multipliers_[i] + penalty_ * scaled_value(i);
  return objective.constraints[i].is_equality || !(multiplier < 0) ? multiplier : 0;
}

double AugmentedLagrangian::merit(const Objective& objective, std::span<const double> x) {
  weights_[0] = stage_ == Stage::descend ? 1 / scales_[0] : 0;
  double sum = weights_[0] * objective.evaluate(x, values_);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const double multiplier = next_multiplier(objective, i);
    weights_[1 + i] = multiplier / scales_[1 + i];
    sum += square(multiplier) / (2 * penalty_);
  }
  return sum;
}

std::vector<double> AugmentedLagrangian::gradient(const Objective& objective,
                                                  std::span<const double> x) const {
  std::vector<double> result(x.size());
  objective.differentiate(x, weights_, result);
  return result;
}

// Returns true once the point meets the constraints, and touches those that pull on it.
bool AugmentedLagrangian::update_multipliers(const Objective& objective,
                                             const std::vector<double>& end) {
  std::ignore = objective.evaluate(end, values_);
  --left_;
  ++updates_;
  std::vector<double> next(values_.size());
  double miss = 0;
  for (std::size_t i = 0; i < next.size(); ++i) {
    next[i] = next_multiplier(objective, i);
    miss = std::max(miss, std::abs(next[i] - multipliers_[i]) / penalty_);
  }
  const bool has_strayed = miss > kFarthestMiss && penalty_ < kMostPenalty;
  if (has_strayed || miss > last_miss_ / kWantedProgress) {
    penalty_ = std::min(penalty_ * kPenaltyGrowth, kMostPenalty);
  }
  if (has_strayed) return false;
  x_ = end;
  multipliers_ = std::move(next);
  last_miss_ = miss;
  return miss < kNoMiss;
}

double AugmentedLagrangian::unfair_gain(const Objective& objective, std::span<const double> x) {
  if (final_multipliers_.empty()) return 0;
  std::ignore = objective.evaluate(x, values_);
  double gain = 0;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    gain += std::max(final_multipliers_[i] * scaled_value(i), 0.0);
  }
  return 2 * gain * scales_[0];
}

// Measures how fast the cost and each constraint change near x, by a few random steps. The bounds
// can be far wider than anything that matters, so the size of x limits those steps too.
void AugmentedLagrangian::measure_scales(const Objective& objective, const LocalBox& box) {
  std::vector<double> here(scales_.size());
  std::vector<double> there(scales_.size());
  std::vector<double> sums(scales_.size());
  here[0] = objective.evaluate(x_, std::span(here).subspan(1));
  double reach = 1e-9;
  for (std::size_t d = 0; d < x_.size(); ++d) {
    if (box.units[d] > 0) reach = std::max(reach, std::abs(x_[d]) / box.units[d]);
  }
  const double step = kProbeStep * std::min(reach, 1.0);
  std::vector<double> near(x_.size());
  for (Uint32 probe = 1; probe < kProbes; ++probe) {
    for (int d = 0; d < std::ssize(x_); ++d) {
      const double share = 4.0 * uniform(draw({0, 0}, probe, d, kPositionRound)[0]) - 2;
      near[d] = box.ranges[d].clamp(x_[d] + step * share * box.units[d]);
    }
    there[0] = objective.evaluate(near, std::span(there).subspan(1));
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (std::isfinite(there[i] - here[i])) sums[i] += std::abs(there[i] - here[i]);
    }
  }
  left_ -= kProbes;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (std::isnormal(sums[i])) scales_[i] = sums[i] / (kProbes * kProbeStep);
  }
}

}  // namespace swarmfit::minimization
