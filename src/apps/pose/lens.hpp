// A lens from the coefficients in a calibration.
#pragma once

#include <span>

#include "portable/models/camera.hpp"

namespace swarmfit::pose {

// k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x, tau y. Those left off the end are 0.
Lens standard_lens(std::span<const double> coefficients);
// The equidistant model, a polynomial in the angle from the axis.
Lens fisheye_lens(std::span<const double, 4> coefficients);

}  // namespace swarmfit::pose
