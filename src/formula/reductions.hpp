// Sums, products and extremes of vectors, matrices and loops; and the matrix product.
#pragma once

#include <optional>

#include "formula/value.hpp"

namespace swarmfit::formula {

// Each may throw FormulaError. Without an axis, all elements give one number.
Value reduce(Op reduction, const Value& value, std::optional<int> axis = {});
// How many elements `reduce` combines into each of its results, which must be some.
Value count_reduced(const Value& value, std::optional<int> axis = {});

// The value in all passes of its loop, joined into one vector for each pass of `outer`.
Value collect_passes(const Value& value, const Loop& outer);
// Combines them element by element instead.
Value reduce_passes(Op reduction, const Value& value, const Loop& outer);

Value matrix_product(const Value& a, const Value& b);
Value transpose(const Value& value);

}  // namespace swarmfit::formula
