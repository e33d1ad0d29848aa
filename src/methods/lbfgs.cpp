#include "methods/lbfgs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "methods/vectors.hpp"

namespace swarmfit::inline methods {
namespace {

// A long history nearly matches full BFGS, and costs little unless the dimensions are many.
constexpr std::size_t kLongHistory = 30;
constexpr std::size_t kShortHistory = 10;
constexpr std::size_t kManyDimensions = 200;

constexpr double kFirstLength = 0.01;
constexpr double kArmijo = 1e-4;
// A pair whose vectors are nearer to a right angle than this cosine would spoil the inverse
// Hessian.
constexpr double kLeastCosine = 1e-10;
// An infinite slope, as a root has at 0, still tells which way is down.
constexpr double kSteepest = 1e100;

}  // namespace

Lbfgs::Lbfgs(std::vector<Range> box, Vector units, Vector x, int evaluations)
    : box_(std::move(box)),
      units_(std::move(units)),
      limit_(evaluations),
      need_(evaluations < 2 ? Need::nothing : Need::cost),
      x_(std::move(x)),
      steepest_length_(kFirstLength),
      trial_(x_) {}

void Lbfgs::tell_cost(double cost) {
  trial_cost_ = cost;
  if (++evaluations_ == 1 ||
      (std::isfinite(cost) && cost < cost_ + kArmijo * std::min(inner(gradient_, step_), 0.0))) {
    need_ = Need::gradient;
    return;
  }
  // Backs up to the bottom of the parabola through what is known, if that is plausible.
  const double share = alpha_ * slope_ / (2 * (cost - cost_ + alpha_ * slope_));
  alpha_ *= share > 0.01 ? std::min(share, 0.5) : 0.1;
  if (place_trial()) return;
  need_ = Need::nothing;
  if (history_.empty()) return;
  history_.clear();
  begin_line_search();
}

void Lbfgs::tell_gradient(Vector gradient) {
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    gradient[i] = std::clamp(gradient[i], -kSteepest, kSteepest) * units_[i];
    if (std::isnan(gradient[i])) gradient[i] = 0;
  }
  if (evaluations_ > 1) remember(gradient);
  x_ = trial_;
  cost_ = trial_cost_;
  gradient_ = std::move(gradient);
  begin_line_search();
}

// If the history gives no way down, the gradient alone gets a try.
void Lbfgs::begin_line_search() {
  for (;; history_.clear()) {
    find_direction();
    slope_ = inner(gradient_, direction_);
    alpha_ = 1;
    need_ = place_trial() ? Need::cost : Need::nothing;
    if (need_ == Need::cost || history_.empty()) return;
  }
}

// A coordinate that presses against its bound stays there for this step.
void Lbfgs::hold_active(Vector& vector) const {
  for (std::size_t i = 0; i < x_.size(); ++i) {
    if (gradient_[i] > 0 ? x_[i] <= box_[i].lower : gradient_[i] < 0 && x_[i] >= box_[i].upper) {
      vector[i] = 0;
    }
  }
}

// The two-loop recursion.
void Lbfgs::find_direction() {
  Vector& q = direction_ = gradient_;
  hold_active(q);
  std::array<double, kLongHistory> a{};
  for (std::size_t i = history_.size(); i-- > 0;) {
    a[i] = inner(history_[i].s, q) / history_[i].curvature;
    axpy(-a[i], history_[i].y.data(), q);
  }
  const double gamma =
      history_.empty() ? steepest_length_ / norm(q)
                       : history_.back().curvature / inner(history_.back().y, history_.back().y);
  for (double& part : q) part *= gamma;
  for (std::size_t i = 0; i < history_.size(); ++i) {
    axpy(a[i] - inner(history_[i].y, q) / history_[i].curvature, history_[i].s.data(), q);
  }
  hold_active(q);
}

// False if the evaluations are spent, or if rounding would hide what the step can gain.
bool Lbfgs::place_trial() {
  const double rounding = 1e-16 * std::abs(cost_) + 1e-60;
  if (evaluations_ >= limit_ || !std::isfinite(slope_) || !(alpha_ * slope_ > rounding))
    return false;
  step_.resize(x_.size());
  for (std::size_t i = 0; i < x_.size(); ++i) {
    trial_[i] =
        std::clamp(x_[i] - alpha_ * direction_[i] * units_[i], box_[i].lower, box_[i].upper);
    step_[i] = units_[i] > 0 ? (trial_[i] - x_[i]) / units_[i] : 0;
  }
  return trial_ != x_;
}

void Lbfgs::remember(const Vector& gradient) {
  constexpr double kLengthGrowth = 4;
  Pair pair{std::exchange(step_, {}), gradient};
  axpy(-1, gradient_.data(), pair.y);
  hold_active(pair.y);
  pair.curvature = inner(pair.s, pair.y);
  const double length = norm(pair.s);
  steepest_length_ = kLengthGrowth * length;
  if (!(pair.curvature > kLeastCosine * length * norm(pair.y))) {
    history_.clear();
    return;
  }
  const std::size_t most = x_.size() <= kManyDimensions ? kLongHistory : kShortHistory;
  if (history_.size() == most) history_.pop_front();
  history_.push_back(std::move(pair));
}

}  // namespace swarmfit::inline methods
