// Elements, rows and slices, as in x[i], A[:, j] and price[k]; and ranges, which count as slices
// do.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "formula/value.hpp"

namespace swarmfit::formula {

// An index, or else a slice with any of its first, end and step.
struct Subscript {
  std::optional<Value> index;
  std::array<std::optional<Value>, 3> slice;
};

// Is shown an index of unknown range, and the size of the vector. Says whether to accept it. If
// such an index turns out to be out of range, the element is NaN.
using AcceptsIndex = std::function<bool(Expr index, int size)>;

// The subscripts are in `loop` or outside all loops. The target may also be in a loop around it.
// Throws FormulaError.
Value subscripted(const Value& target, std::span<const Subscript> subscripts, const Loop& loop,
                  const AcceptsIndex& accepts);

// Works like Python's range, with one to three arguments. Throws FormulaError.
Value range_of(std::span<const Value> arguments);

}  // namespace swarmfit::formula
