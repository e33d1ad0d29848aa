// The same rotation in the angles that other tools report: see docs/angles.md.
#pragma once

#include "portable/numeric/geometry.hpp"
#include "apps/pose/options.hpp"

namespace swarmfit {

struct UncertainAngles {
  Angles value;
  Angles deviation;
};

// The deviations are carried over to first order, as those of independent errors.
UncertainAngles in_convention(const UncertainAngles& ours, AngleConvention convention);

}  // namespace swarmfit
