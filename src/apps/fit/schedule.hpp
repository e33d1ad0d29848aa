// Makes a curve's rows what the integrator expects: in the order of time, and with no gaps.
#pragma once

#include <span>
#include <vector>

#include "apps/fit/equations.hpp"

namespace swarmfit::fit {

// A column holds its value until its next filled row, and its first value holds before that too.
// Only the time may keep its gaps.
void hold_values(const Roles& roles, std::span<const std::span<double>> variables);

// Lists the rows that the packed row has, by experiment and by time.
void write_order(const Roles& roles, const Layout& layout, std::span<double> row);

}  // namespace swarmfit::fit
