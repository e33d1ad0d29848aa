// The columns of a fit's results.
#pragma once

#include <span>
#include <string>

#include "problem/table.hpp"

namespace swarmfit::fit {

// Gives the table the columns before `doubt`, with empty cells. `parameters` has the names of their
// elements.
Table with_curve_columns(std::span<const std::string> parameters, Table table = Table());

}  // namespace swarmfit::fit
