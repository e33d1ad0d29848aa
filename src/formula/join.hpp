// Joins numbers and vectors into one vector, as [0, x, 0] does.
#pragma once

#include <span>

#include "formula/value.hpp"

namespace swarmfit::formula {

// There is at least one part. Throws FormulaError.
Value join(std::span<const Value> parts);

// The same as one node, for parts that all have elements and are all in `loop`.
Expr joined_node(std::span<const Value> parts, const Loop& loop);

}  // namespace swarmfit::formula
