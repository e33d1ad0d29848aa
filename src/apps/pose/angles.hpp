// The same rotation in the angles that other tools report: see docs/reference/angles.md.
#pragma once

#include "apps/pose/options.hpp"
#include "portable/numeric/geometry.hpp"

namespace swarmfit::pose {

struct UncertainAngles {
  Angles value;
  Angles deviation;
};

// The deviations are carried over to first order, as those of independent errors.
UncertainAngles in_convention(const UncertainAngles& ours, AngleConvention convention);

}  // namespace swarmfit::pose
