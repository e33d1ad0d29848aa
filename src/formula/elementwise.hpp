// Applies a rule element by element, with NumPy's broadcasting.
#pragma once

#include <functional>
#include <span>

#include "formula/value.hpp"

namespace swarmfit::formula {

using Rule = std::function<Expr(std::span<const Expr>)>;

// Each argument is outside all loops, or in the same loop as the others. Throws FormulaError if
// their shapes do not match.
Value for_each_element(std::span<const Value> arguments, const Rule& rule);

Loop loop_of(std::span<const Value> values);
Source source_of(std::span<const Value> values);
// Whether a result that is made of them can be known numbers.
bool are_known(std::span<const Value> values);
// Whether a node for each element is no worse than what it is now.
bool splits_cheaply(const Value& value);

}  // namespace swarmfit::formula
