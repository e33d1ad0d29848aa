#include "methods/thrifty/noise_probe.hpp"

#include <numeric>
#include <utility>

namespace swarmfit::inline methods {
namespace {

// At the first step, curvature is lost in the rounding of float64.
constexpr double kFirstProbe = 1e-9;
constexpr double kProbeGrowth = 100;
constexpr double kLongestProbe = 0.05;

double response_of(const Trial& trial, std::size_t response) {
  return response == 0 ? trial.cost : trial.constraints[response - 1];
}

}  // namespace

NoiseProbe::NoiseProbe(const Box& box, Trial origin)
    : origin_(std::move(origin)),
      direction_(box.size()),
      step_(kFirstProbe),
      has_changed_(origin_.constraints.size() + 1),
      noise_{.cost = origin_.cost, .is_flat = true} {
  for (std::size_t d = 0; d < box.size(); ++d) {
    if (box[d].is_discrete()) continue;
    // Unequal parts keep the line off the symmetries of the function.
    const double part = 0.5 + std::fmod(0.618 * static_cast<double>(d), 0.5);
    const bool is_low = origin_.x[d] < std::midpoint(box[d].lower, box[d].upper);
    direction_[d] = (is_low ? part : -part) * box[d].width();
  }
}

Point NoiseProbe::at(double distance) const {
  Point x = origin_.x;
  for (std::size_t d = 0; d < x.size(); ++d) x[d] += distance * direction_[d];
  return x;
}

std::vector<Point> NoiseProbe::ask() const { return {at(nearest_.x.empty() ? step_ : 2 * step_)}; }

void NoiseProbe::note(std::size_t response, double noise, double change) {
  if (response == 0) {
    noise_.of_cost = noise;
  } else {
    noise_.of_constraints = std::max(noise_.of_constraints, noise * step_ / change);
  }
}

void NoiseProbe::tell(std::span<const Trial> trials) {
  const Trial& trial = trials[0];
  if (trial.has_failed()) {
    noise_.is_flat = false;
    is_done_ = true;
    return;
  }
  const bool is_second = !nearest_.x.empty();
  for (std::size_t k = 0; k < has_changed_.size(); ++k) {
    const double change = response_of(is_second ? nearest_ : trial, k) - response_of(origin_, k);
    if (change == 0 || (!is_second && std::exchange(has_changed_[k], 1) == 1)) continue;
    noise_.is_flat = noise_.is_flat && step_ * kProbeGrowth > kLongestProbe;
    if (is_second) {
      const double bend = response_of(trial, k) - response_of(nearest_, k) - change;
      note(k, std::abs(bend) / 2, std::abs(change));
    } else if (step_ > kFirstProbe) {
      // The last step was lost in the rounding, and this one was not.
      note(k, std::abs(change) / std::sqrt(kProbeGrowth), std::abs(change));
    }
  }
  if (!is_second && step_ == kFirstProbe && !noise_.is_flat) {
    nearest_ = trial;
    return;
  }
  nearest_ = {};
  step_ *= kProbeGrowth;
  is_done_ = step_ > kLongestProbe || std::ranges::count(has_changed_, 0) == 0;
}

}  // namespace swarmfit::inline methods
