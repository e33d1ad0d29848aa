// The functions and operators of the formula language.
#pragma once

#include <span>
#include <string_view>

#include "formula/value.hpp"

namespace swarmfit::formula {

bool is_function(std::string_view name);

// There is at least one argument. Throws FormulaError.
Value call(std::string_view name, std::span<const Value> arguments);

}  // namespace swarmfit::formula
