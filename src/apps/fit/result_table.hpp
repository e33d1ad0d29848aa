// The columns of a fit's results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "problem/status.hpp"
#include "problem/table.hpp"

namespace swarmfit::fit {

// One curve. Only the first two members count if it is not solved.
struct CurveRow {
  std::string id;
  Status status = Status::ok;
  double cost = 0;
  std::vector<double> values;  // one for each parameter
  std::vector<double> errors;
  std::int64_t evaluations = 0;
  int searches = 0;
  int agreeing = 0;
};

// `describe(i, row)` is called for each row, on several threads. With no rows it gives the header.
Table curve_results(std::span<const std::string> parameters, std::size_t rows = 0, int threads = 1,
                    const std::function<void(std::size_t, CurveRow&)>& describe = {});

}  // namespace swarmfit::fit
