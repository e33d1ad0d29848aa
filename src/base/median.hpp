// The median, without copying the values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

namespace swarmfit::inline base {

// Reorders the values, which must not be empty. An even count gives the upper of the middle two.
//
// It is Hoare's selection, with a partition that has no branch. The standard library's mispredicts
// half its comparisons, and then takes most of the time that a GPU's host spends on a face.
inline double median_in_place(std::span<double> values) {
  constexpr int kMostPartitions = 12;  // equal values would otherwise take quadratic time
  std::size_t wanted = values.size() / 2;
  for (int pass = 0; pass < kMostPartitions && values.size() > 1; ++pass) {
    std::swap(values[wanted], values.back());
    const double pivot = values.back();
    std::size_t below = 0;
    for (double& place : values.first(values.size() - 1)) {
      const double value = place;
      place = values[below];
      values[below] = value;
      below += value < pivot ? 1 : 0;
    }
    std::swap(values[below], values.back());
    if (below == wanted) return pivot;
    values = wanted < below ? values.first(below) : values.subspan(below + 1);
    if (wanted > below) wanted -= below + 1;
  }
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(wanted));
  return values[wanted];
}

}  // namespace swarmfit::inline base
