// Functions that go along a vector, or along a fit's curve. They throw FormulaError.
#pragma once

#include "formula/value.hpp"

namespace swarmfit::formula {

// Whether it has a value at each point of a fit's curve.
bool is_column(const Value& x);

Value cumulative_sum(const Value& vector);
Value convolution(const Value& u, const Value& v);

// As NumPy's interp: straight lines between the knots, whose places must rise, and level beyond
// them.
Value interpolate(const Value& x, const Value& places, const Value& heights);

}  // namespace swarmfit::formula
