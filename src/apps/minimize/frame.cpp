#include "apps/minimize/frame.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::minimization {
namespace {

constexpr double kWide = 1e3;
// A range that touches zero has no smallest magnitude, so 1 or this share of the largest stands in.
constexpr double kFinest = 1e-4;

double largest(const Axis& axis) { return std::max(-axis.lower, axis.upper); }
double smallest(const Axis& axis) { return std::max({axis.lower, -axis.upper, 0.0}); }

double unit_of(const Axis& axis) {
  if (smallest(axis) > 0) return std::max(smallest(axis), 1e-300 * largest(axis));
  return axis.discrete ? 1 : std::min(1.0, kFinest * largest(axis));
}

}  // namespace

bool spans_magnitudes(const Axis& axis) {
  return !axis.periodic && largest(axis) >= kWide * (smallest(axis) > 0 ? smallest(axis) : 1);
}

Frame::Frame(std::span<const Axis> axes, bool by_magnitude) : axes_(axes) {
  for (std::size_t d = 0; d < axes.size(); ++d) {
    const Axis& axis = axes[d];
    if (axis.lower == axis.upper) {
      is_identity_ = false;
    } else if (by_magnitude && spans_magnitudes(axis)) {
      const double unit = unit_of(axis);
      sides_.push_back({d, std::asinh(axis.lower / unit), std::asinh(axis.upper / unit), unit});
      is_identity_ = false;
    } else {
      sides_.push_back({d, axis.lower, axis.upper, 0});
    }
  }
}

double Frame::reflect(int d, double place) const {
  const Side& side = sides_[d];
  if (place >= side.lower && place <= side.upper) return place;
  const double share = std::fmod(std::abs(place - side.lower) / range(d), 2);
  // A range near the largest number can overflow on the way.
  if (std::isnan(share)) return place > side.upper ? side.upper : side.lower;
  return std::min(side.lower + std::min(share, 2 - share) * range(d), side.upper);
}

std::vector<double> Frame::place_of(std::span<const double> x) const {
  std::vector<double> place;
  place.reserve(sides_.size());
  for (const Side& side : sides_) {
    place.push_back(side.unit > 0 ? std::asinh(x[side.axis] / side.unit) : x[side.axis]);
  }
  return place;
}

void Frame::write_point(std::span<const double> place, std::span<double> x) const {
  if (sides_.size() < axes_.size()) std::ranges::transform(axes_, x.begin(), &Axis::lower);
  for (std::size_t d = 0; d < sides_.size(); ++d) {
    const Side& side = sides_[d];
    const Axis& axis = axes_[side.axis];
    x[side.axis] = side.unit > 0
                       ? std::clamp(side.unit * std::sinh(place[d]), axis.lower, axis.upper)
                       : place[d];
  }
}

}  // namespace swarmfit::minimization
