#include "apps/pose/tracking/motion_filter.hpp"

#include <algorithm>
#include <cmath>

#include "portable/numeric/scalar.hpp"

namespace swarmfit::pose::tracking {
namespace {

// The variance that a speed gains in a frame, over that of a reading. The first model is at rest.
constexpr std::array kLiveliness{0.0, 1e-3, 0.03, 0.3, 3.0, 100.0, 1e4};
constexpr double kDrift = 0.002;     // the same for the value, which even at rest creeps
constexpr double kSwitching = 0.01;  // the chance in a frame that another model takes over
constexpr double kFirstRest = 0.8;   // the chance that a series starts at rest
constexpr double kFirstFrames = 10;  // of liveliness, in which the first speed has built up

}  // namespace

void MotionFilter::Estimate::blend(const Estimate& other, double share) {
  const double by_value = other.value - value;
  const double by_speed = other.speed - speed;
  const double rest = 1 - share;
  value += share * by_value;
  speed += share * by_speed;
  value_variance =
      rest * (value_variance + share * square(by_value)) + share * other.value_variance;
  covariance = rest * (covariance + share * by_value * by_speed) + share * other.covariance;
  speed_variance =
      rest * (speed_variance + share * square(by_speed)) + share * other.speed_variance;
}

void MotionFilter::start(const Reading& reading) {
  static_assert(kLiveliness.size() == kModels);
  for (std::size_t k = 0; k < kModels; ++k) {
    estimates_[k] = {.value = reading.value,
                     .value_variance = reading.variance,
                     .speed_variance = kFirstFrames * kLiveliness[k] * reading.variance};
    weights_[k] = k == 0 ? kFirstRest : (1 - kFirstRest) / (kModels - 1);
  }
  mixture_ = estimates_[0];
  time_ = reading.time;
  has_started_ = true;
}

Reading MotionFilter::update(const Reading& reading) {
  if (!has_started_) {
    start(reading);
    return reading;
  }
  const double step = reading.time - time_;
  const double switching = std::min(kSwitching * step, 1.0);
  std::array<double, kModels> surprises{};
  for (std::size_t k = 0; k < kModels; ++k) {
    Estimate& e = estimates_[k];
    weights_[k] = (1 - switching) * weights_[k] + switching / kModels;
    e.blend(mixture_, switching / kModels / weights_[k]);
    if (k == 0) e.speed = e.covariance = e.speed_variance = 0;

    const double gained = kLiveliness[k] * reading.variance * step;
    e.value += step * e.speed;
    e.value_variance += step * (2 * e.covariance + step * (e.speed_variance + gained / 3) +
                                kDrift * reading.variance);
    e.covariance += step * (e.speed_variance + gained / 2);
    e.speed_variance += gained;

    const double innovation = reading.value - e.value;
    const double precision = 1 / (e.value_variance + reading.variance);
    e.value += e.value_variance * precision * innovation;
    e.speed += e.covariance * precision * innovation;
    e.speed_variance = std::max(e.speed_variance - square(e.covariance) * precision, 0.0);
    e.covariance *= reading.variance * precision;
    e.value_variance *= reading.variance * precision;
    weights_[k] *= std::sqrt(precision);
    surprises[k] = square(innovation) * precision / 2;
  }

  const double least = std::ranges::min(surprises);
  double total = 0;
  for (std::size_t k = 0; k < kModels; ++k) {
    total += weights_[k] *= std::exp(least - surprises[k]);
    if (weights_[k] > 0) mixture_.blend(estimates_[k], weights_[k] / total);
  }
  for (double& weight : weights_) weight /= total;
  time_ = reading.time;
  return {reading.time, mixture_.value, std::min(mixture_.value_variance, reading.variance)};
}

}  // namespace swarmfit::pose::tracking
