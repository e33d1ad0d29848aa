// A quick check that numbers have no gap and no infinity.
#pragma once

#include <cstddef>
#include <span>

namespace swarmfit::inline base {

// It does not stop at the first that is not, so that the compiler can use vectors.
inline bool are_finite(std::span<const double> values) {
  const std::size_t count = values.size();
  double zero = 0;
#pragma omp simd reduction(+ : zero)
  for (std::size_t i = 0; i < count; ++i) zero += 0 * values[i];
  return zero == 0;
}

}  // namespace swarmfit::inline base
