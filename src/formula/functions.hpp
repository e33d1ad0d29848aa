// The functions and operators of the formula language.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formula/value.hpp"

namespace swarmfit::formula {

bool is_function(std::string_view name);

// There is at least one argument. Throws FormulaError, which may suggest one of `other_names`.
Value call(std::string_view name, std::span<const Value> arguments,
           std::span<const std::string_view> other_names = {});
// The last argument is the axis.
Value call_along(std::string_view name, std::span<const Value> arguments);

// How this function combines the passes of a loop, if it does. A mean starts with a sum.
std::optional<Op> loop_reduction(std::string_view name);

}  // namespace swarmfit::formula
