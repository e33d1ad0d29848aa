// Functions that go along a vector. Both throw FormulaError.
#pragma once

#include "formula/value.hpp"

namespace swarmfit::formula {

Value cumulative_sum(const Value& vector);

// As NumPy's interp: straight lines between the knots, whose places must rise, and level beyond
// them.
Value interpolate(const Value& x, const Value& places, const Value& heights);

}  // namespace swarmfit::formula
