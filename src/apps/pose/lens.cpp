#include "apps/pose/lens.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::pose {
namespace {

constexpr double kWidestRay = 85 * kRadiansPerDegree;

// Finds the radius at which the polynomial turns back. Solutions beyond it are not real rays.
double find_reach(const Lens& lens, double limit) {
  constexpr double kStep = 1e-3;
  double reach = 0;
  double reached = 0;
  while (reach < limit) {
    const double radius = reach + kStep;
    const double bent = radius * magnification(lens, square(radius)).value;
    if (!(bent > reached)) break;
    reached = bent;
    reach = radius;
  }
  return reach;
}

}  // namespace

Lens standard_lens(std::span<const double> coefficients) {
  const auto at = [&](std::size_t i) { return i < coefficients.size() ? coefficients[i] : 0; };
  Lens lens;
  lens.numerator = {at(0), at(1), at(4), 0};
  lens.tangential = {at(2), at(3)};
  lens.denominator = {at(5), at(6), at(7), 0};
  lens.prism = {at(8), at(9), at(10), at(11)};
  lens.tilt = {at(12), at(13)};
  lens.reach = find_reach(lens, std::tan(kWidestRay));
  return lens;
}

Lens fisheye_lens(std::span<const double, 4> coefficients) {
  Lens lens;
  std::ranges::copy(coefficients, lens.numerator.items);
  lens.is_fisheye = true;
  lens.reach = find_reach(lens, kWidestRay);
  return lens;
}

}  // namespace swarmfit::pose
