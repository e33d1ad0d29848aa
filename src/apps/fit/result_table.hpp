// The columns of a fit's results.
#pragma once

#include <span>
#include <string>

#include "apps/fit/options.hpp"
#include "portable/models/fit_results.hpp"
#include "problem/table.hpp"

namespace swarmfit::fit {

// Gives the table the columns before `doubt`, with empty cells. `parameters` has the names of their
// elements.
Table with_first_columns(std::span<const std::string> parameters, Table table = Table());
// All of them. One whose name the user has taken is left out.
Table with_curve_columns(std::span<const std::string> parameters, const FitOptions& options,
                         Table table = Table());
Array<bool, kStatistics> shown_statistics(std::span<const std::string> parameters,
                                          const FitOptions& options);

// Throws InputError if a derived value cannot have the columns of its name.
void check_derived_names(const FitOptions& options);

}  // namespace swarmfit::fit
