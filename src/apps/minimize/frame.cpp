#include "apps/minimize/frame.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::minimization {
namespace {

// The ratio of the largest to the smallest magnitude from which a range counts as wide.
constexpr double kWide = 1e3;
// A range that touches zero has no smallest magnitude, so 1 or this share of the largest stands in.
constexpr double kFinest = 1e-4;
// With a smaller unit, the largest magnitude would overflow in the map.
constexpr double kLeastUnit = 1e-300;

double largest(const Axis& axis) { return std::max(-axis.lower, axis.upper); }
double smallest(const Axis& axis) { return std::max({axis.lower, -axis.upper, 0.0}); }

double unit_of(const Axis& axis) {
  if (smallest(axis) > 0) return std::max(smallest(axis), kLeastUnit * largest(axis));
  return axis.discrete ? 1 : std::min(1.0, kFinest * largest(axis));
}

double stretched(double x, double unit) { return unit > 0 ? std::asinh(x / unit) : x; }

}  // namespace

bool spans_magnitudes(const Axis& axis) {
  return !axis.periodic && largest(axis) >= kWide * (smallest(axis) > 0 ? smallest(axis) : 1);
}

Frame::Frame(std::span<const Axis> axes, bool by_magnitude) : axes_(axes) {
  for (std::size_t d = 0; d < axes.size(); ++d) {
    const Axis& axis = axes[d];
    const double unit = by_magnitude && spans_magnitudes(axis) ? unit_of(axis) : 0;
    if (axis.width() == 0 || unit > 0) is_identity_ = false;
    if (axis.width() == 0) continue;
    box_.push_back({stretched(axis.lower, unit), stretched(axis.upper, unit)});
    maps_.push_back({d, unit});
  }
}

std::vector<double> Frame::place_of(std::span<const double> x) const {
  std::vector<double> place(maps_.size());
  std::ranges::transform(maps_, place.begin(),
                         [&](const Map& map) { return stretched(x[map.axis], map.unit); });
  return place;
}

void Frame::write_points(std::span<const double> places, std::vector<double>& points) const {
  points.resize(places.size() / maps_.size() * axes_.size());
  auto place = places.begin();
  for (double* x = points.data(); place != places.end(); x += axes_.size()) {
    std::ranges::transform(axes_, x, &Axis::lower);
    for (const auto& [d, unit] : maps_) {
      x[d] = unit > 0 ? axes_[d].clamp(unit * std::sinh(*place)) : *place;
      ++place;
    }
  }
}

}  // namespace swarmfit::minimization
