// What is done to a curve's columns before it is summarized and packed.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/fit/columns.hpp"
#include "apps/fit/curves.hpp"

namespace swarmfit::fit {

// Each of these three adds a column to the curves if it has to, and returns the place of its
// result.
std::size_t column_of(const Quantity& quantity, Curves& curves, int threads);
// Gaps where the other column is 0 or a gap.
std::size_t only_where(std::size_t column, std::size_t condition, Curves& curves);
// A weight of 0 gives a gap, and a negative one stays negative, so that it is reported.
std::size_t sigmas_of_weights(std::size_t column, Curves& curves);

// Turns an instrument's marks for a gap, such as 1e36, into gaps.
void drop_fill_values(std::span<double> values);
// Keeps so many of the places.
void thin(std::span<const double> y, std::size_t stretches, std::vector<std::size_t>& places);

}  // namespace swarmfit::fit
