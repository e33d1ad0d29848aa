// The columns of the results of `minimize` and `maximize`.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "problem/status.hpp"
#include "problem/table.hpp"

namespace swarmfit::minimization {

// One solved problem, as its user states it: a maximum has its own sign.
struct MinimumRow {
  Status status = Status::ok;
  double cost = 0;
  std::span<const double> values;  // one for each parameter
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  Stop stop = Stop::running;
  int searches = 0;
  int agreeing = 0;
};

// With no rows it gives the header. With no parameters either, it gives the names that a parameter
// may not have.
Table minimum_results(std::span<const std::string> parameters, std::span<const MinimumRow> rows);

}  // namespace swarmfit::minimization
