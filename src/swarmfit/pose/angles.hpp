// The same rotation in the angles that other tools report: see docs/angles.md.
#pragma once

#include "swarmfit/math/geometry.hpp"
#include "swarmfit/pose/options.hpp"

namespace swarmfit {

struct UncertainAngles {
  Angles value;
  Angles deviation;
};

// The deviations are carried over to first order, as those of independent errors.
UncertainAngles in_convention(const UncertainAngles& ours, AngleConvention convention);

}  // namespace swarmfit
