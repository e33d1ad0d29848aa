#include "methods/thrifty/sqp.hpp"

#include <limits>
#include <numeric>
#include <utility>

namespace swarmfit::inline methods {
namespace {

constexpr double kRounding = std::numeric_limits<double>::epsilon();
constexpr double kLongestDifference = 0.05;
// A central difference has no error from the curvature, so it can take a longer step.
constexpr double kCentralStretch = 40;
constexpr double kFirstStep = 0.5;
// Where calls follow each other, a further length must promise this share of a gradient's gain for
// each call.
constexpr double kWorthOfALength = 0.15;
// A length whose gradient is already paid for is kept if it has this share of the best one's gain.
constexpr double kShareToKeep = 0.3;
// In units of the noise: the gain that earns another careful gradient, and the lag that rules one
// out.
constexpr double kGainToGoOn = 1e4;
constexpr double kLagToGiveUp = 1e6;
// It also gives up once so many iterations together gain less than this share of its lag.
constexpr std::size_t kGainsKept = 3;
constexpr double kLeastShareOfLag = 0.1;

Eigen::Map<const VectorXd> constraints_of(const Trial& trial) {
  return {trial.constraints.data(), std::ssize(trial.constraints)};
}

}  // namespace

Sqp::Sqp(Box box, Point x, int batch, std::optional<Noise> noise)
    : box_(std::move(box)), batch_(batch), noise_(noise.value_or(Noise())), first_noise_(noise) {
  base_.x = std::move(x);
  for (std::size_t d = 0; d < box_.size(); ++d) {
    if (!box_[d].is_discrete()) free_.push_back(d);
  }
}

// The rounding of the point itself also shows in the cost.
double Sqp::noise() const {
  double rounding = std::abs(base_.cost);
  for (Index i = 0; i < gradient_.size(); ++i) {
    rounding += std::abs(gradient_[i] * base_.x[free_[i]]) / box_[free_[i]].width();
  }
  return std::max(noise_.near(base_.cost), kRounding * rounding);
}

double Sqp::merit(const Trial& trial) const {
  if (trial.has_failed()) return infinity<double>();
  return trial.cost + penalties_.dot(constraints_of(trial).cwiseMax(0));
}

Point Sqp::along(double length) const {
  Point x = base_.x;
  for (Index i = 0; i < n(); ++i) {
    const Dimension& range = box_[free_[i]];
    x[free_[i]] = range.clamp(x[free_[i]] + length * direction_[i] * range.width());
  }
  return x;
}

// A forward step balances the error from the noise against that from the curvature.
void Sqp::add_differences(const Point& x, std::vector<Point>& points) const {
  const double noise_now = noise();
  for (Index i = 0; i < n(); ++i) {
    const std::size_t d = free_[i];
    const Dimension& range = box_[d];
    const double bend = gradient_.size() > 0 ? curvature_.diagonal(i) : std::abs(base_.cost);
    double share = std::sqrt(std::fmax(noise_now / bend, noise_.of_constraints));
    if (!(share > 0) || (!base_.constraints.empty() && share < std::sqrt(kRounding))) {
      share = std::sqrt(kRounding);
    }
    share = std::min(share * (is_central_ ? kCentralStretch : 1), kLongestDifference);
    double step = std::max(share * range.width(), 64 * kRounding * std::abs(x[d]));
    if (x[d] > std::midpoint(range.lower, range.upper)) step = -step;
    points.emplace_back(x)[d] = range.clamp(x[d] + step);
    if (!is_central_) continue;
    const bool has_room = range.clamp(x[d] - step) == x[d] - step;
    points.emplace_back(x)[d] = range.clamp(x[d] + (has_room ? -step : 2 * step));
  }
}

std::vector<Point> Sqp::ask() {
  if (stage_ == Stage::start) return {base_.x};
  if (stage_ == Stage::probe) return probe_.ask();
  std::vector<Point> points;
  if (stage_ == Stage::gradient) {
    add_differences(base_.x, points);
    return points;
  }
  // Workers that would be idle take the gradient at the likeliest length, in case that is kept.
  constexpr int kMostLengths = 5;
  const auto taken = static_cast<int>(speculates() ? n() * (is_central_ ? 2 : 1) : 0);
  lengths_ = line_.ask(std::min(batch_ - taken, kMostLengths));
  for (const double length : lengths_) points.push_back(along(length));
  if (speculates()) add_differences(along(lengths_[0]), points);
  return points;
}

bool Sqp::tell(std::span<const Trial> trials) {
  if (stage_ == Stage::line) return take_lengths(trials);
  if (stage_ == Stage::gradient) {
    take_gradient(trials);
  } else if (stage_ == Stage::probe) {
    probe_.tell(trials);
    if (!probe_.is_done()) return false;
    noise_ = probe_.noise();
    if (!first_noise_) first_noise_ = noise_;
    stage_ = noise_.is_flat ? Stage::done : Stage::gradient;
  } else {
    base_ = trials[0];
    stage_ = base_.has_failed() || free_.empty() ? Stage::done : Stage::gradient;
    if (stage_ == Stage::gradient && (!first_noise_ || noise_.is_flat)) begin_probe();
  }
  return false;
}

void Sqp::begin_probe() {
  probe_ = NoiseProbe(box_, base_);
  gain_since_probe_ = 0;
  stage_ = Stage::probe;
}

void Sqp::take_gradient(std::span<const Trial> beside) {
  const Index m = std::ssize(base_.constraints);
  VectorXd gradient = VectorXd::Zero(n());
  MatrixXd jacobian = MatrixXd::Zero(n(), m);
  const std::size_t sides = is_central_ ? 2 : 1;
  for (Index i = 0; i < n(); ++i) {
    const std::size_t d = free_[i];
    const std::span<const Trial> pair = beside.subspan(i * sides, sides);
    const auto offset_of = [&](const Trial& trial) {
      return trial.has_failed() ? 0 : (trial.x[d] - base_.x[d]) / box_[d].width();
    };
    // The slope of the parabola through three points, or else of the line through two.
    for (std::size_t side = 0; side < sides; ++side) {
      const double own = offset_of(pair[side]);
      const double other = is_central_ ? offset_of(pair[1 - side]) : 0;
      if (own == 0 || own == other) continue;
      const double weight = (other == 0 ? 1 : other / (other - own)) / own;
      gradient[i] += weight * (pair[side].cost - base_.cost);
      if (m == 0) continue;
      jacobian.row(i) += weight * (constraints_of(pair[side]) - constraints_of(base_)).transpose();
    }
  }
  if (gradient_.size() == 0) {
    const double slope = gradient.stableNorm();
    curvature_ = Curvature(n(), m > 0, (slope > 0 ? slope : 1) / kFirstStep);
    penalties_ = VectorXd::Zero(m);
  } else if (last_step_.size() > 0) {
    curvature_.update(last_step_, gradient - gradient_ + (jacobian - jacobian_) * multipliers_);
  }
  last_step_.resize(0);
  gradient_ = std::move(gradient);
  jacobian_ = std::move(jacobian);
  begin_line();
}

void Sqp::begin_line() {
  VectorXd lower(n());
  VectorXd upper(n());
  for (Index i = 0; i < n(); ++i) {
    const Dimension& range = box_[free_[i]];
    lower[i] = (range.lower - base_.x[free_[i]]) / range.width();
    upper[i] = (range.upper - base_.x[free_[i]]) / range.width();
  }
  const VectorXd values = constraints_of(base_);
  QuadraticStep step = curvature_.step(gradient_, jacobian_, values, lower, upper);
  direction_ = std::move(step.d);
  multipliers_ = std::move(step.multipliers);
  // A penalty above its multiplier makes the step go down the merit.
  penalties_ = (1.5 * multipliers_).cwiseMax((penalties_ + multipliers_) / 2);
  const VectorXd after = values + jacobian_.transpose() * direction_;
  const double slope =
      gradient_.dot(direction_) + penalties_.dot(after.cwiseMax(0) - values.cwiseMax(0));
  if (!(slope < -noise())) {
    has_converged_ = true;
    recover();
    return;
  }
  const double longest = multipliers_.isZero(0) ? 1 / direction_.lpNorm<Eigen::Infinity>() : 1;
  const double worth = speculates() ? 1 : kWorthOfALength * batch_ / static_cast<double>(n());
  line_ = LineSearch(slope, std::max(longest, 1.0), worth);
  has_converged_ = false;
  stage_ = Stage::line;
}

bool Sqp::take_lengths(std::span<const Trial> trials) {
  for (std::size_t k = 0; k < lengths_.size(); ++k) {
    line_.tell(lengths_[k], merit(trials[k]) - merit(base_));
    if (line_.length() == lengths_[k]) leader_ = trials[k];
  }
  const double first_gain = merit(base_) - merit(trials[0]);
  if (speculates() && first_gain > kShareToKeep * line_.gain() && first_gain > 0) {
    move_to(trials[0]);
    take_gradient(trials.subspan(lengths_.size()));
    return true;
  }
  if (!line_.is_done(noise())) return false;
  if (line_.gain() == 0) {
    recover();
    return false;
  }
  move_to(leader_);
  stage_ = Stage::gradient;
  return true;
}

void Sqp::move_to(Trial trial) {
  last_step_.resize(n());
  for (Index i = 0; i < n(); ++i) {
    last_step_[i] = (trial.x[free_[i]] - base_.x[free_[i]]) / box_[free_[i]].width();
  }
  stride_ = std::max(last_step_.norm(), stride_ / 2);
  if (gains_.size() == kGainsKept) gains_.erase(gains_.begin());
  gain_since_probe_ += gains_.emplace_back(merit(base_) - merit(trial));
  base_ = std::move(trial);
}

// No step gains. The gradient may be wrong, so it is taken again with more care.
void Sqp::recover() {
  if (is_central_ && gain_since_probe_ <= kGainToGoOn * noise()) {
    stage_ = Stage::done;
    return;
  }
  is_central_ = true;
  begin_probe();
}

bool Sqp::is_done(double lag) const {
  const bool is_slow = gains_.size() == kGainsKept &&
                       std::reduce(gains_.begin(), gains_.end()) < kLeastShareOfLag * lag;
  // A more careful gradient would gain little more than the noise.
  const bool is_beaten = is_central_ && lag > kLagToGiveUp * noise();
  return stage_ == Stage::done || is_slow || is_beaten;
}

}  // namespace swarmfit::inline methods
