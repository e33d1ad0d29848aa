// The one type for a closed range of numbers, and a coordinate of a search space.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline numeric {

// A range with `lower == upper` fixes a value.
struct Range {
  double lower = 0;
  double upper = 0;

  [[nodiscard]] SWARMFIT_MATH double width() const { return upper - lower; }
  // NaN stays NaN.
  [[nodiscard]] SWARMFIT_MATH double clamp(double x) const {
    return lesser(upper, greater(lower, x));
  }
};

// One coordinate of the box that is searched.
struct Axis : Range {
  double start = not_a_number();  // the user's guess, or NaN
  bool discrete = false;          // a polish must leave it where it is
  bool periodic = false;          // a polish may leave the box
};

}  // namespace swarmfit::inline numeric
