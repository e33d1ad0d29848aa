// The columns of a source that a fit's formulas name.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/fit/options.hpp"
#include "formula/program.hpp"
#include "formula/scope.hpp"

namespace swarmfit::fit {

// Makes the columns known to a formula's scope. Each is added to `used` when it is first named, and
// `node(k)` gives the node for the k-th of those.
formula::ExternalNames column_names_for(const std::vector<std::string>& columns,
                                        std::vector<std::size_t>& used,
                                        std::function<formula::Expr(int k)> node);

// `y`, `sigma`, `weights` or `where`: a column, or a formula of columns.
struct Quantity {
  // Throws InputError.
  Quantity(const formula::Formula& formula, const std::vector<std::string>& columns);

  std::vector<std::size_t> inputs;
  std::optional<formula::Program> program;  // from a row of the inputs; empty for a plain column
};

// Whether it names nothing but columns and constants. Throws InputError.
bool is_quantity(const formula::Formula& formula, const std::vector<std::string>& columns);

// The constant that a column hides where the formula probably means the constant, or nothing.
std::string hidden_constant(const FitOptions& options, const std::vector<std::string>& columns);

}  // namespace swarmfit::fit
