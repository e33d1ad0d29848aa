#pragma once

#include <algorithm>
#include <span>

namespace swarmfit::inline base {

// Reorders the values. Of an even count, the upper one. There must be a value.
inline double median_in_place(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace swarmfit::inline base
