// The median, without copying the values.
#pragma once

#include <algorithm>
#include <span>

namespace swarmfit::inline base {

// Reorders the values, which must not be empty. An even count gives the upper of the middle two.
inline double median_in_place(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace swarmfit::inline base
