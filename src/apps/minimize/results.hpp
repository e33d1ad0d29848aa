// The columns of the results of `minimize` and `maximize`.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "problem/doubt.hpp"
#include "problem/effort.hpp"
#include "problem/status.hpp"
#include "problem/table.hpp"

namespace swarmfit::minimization {

// One solved problem, as its user states it: a maximum has its own sign.
struct MinimumRow {
  Status status = Status::ok;
  double cost = 0;
  std::span<const double> values;  // one for each parameter
  Effort effort;
  Doubt doubt = Doubt::none;
};

// With no rows it gives the header.
Table minimum_results(std::span<const std::string> parameters, std::span<const MinimumRow> rows);
// The same, where the caller adds and fills the parameters' columns.
Table minimum_results(const std::function<void(Table&)>& add_values,
                      std::span<const MinimumRow> rows);

// The same for a table of problems. The threads call `describe`, which may keep a row's values in
// `scratch`. With `id`, that column comes first.
Table minimum_results(
    std::span<const std::string> parameters, std::size_t rows, int threads,
    const std::function<MinimumRow(std::size_t row, std::span<double> scratch)>& describe,
    const std::function<std::string(std::size_t row)>& id = {});

// No parameter may have one of their names. A later column gives way to a parameter.
Table released_columns();

}  // namespace swarmfit::minimization
