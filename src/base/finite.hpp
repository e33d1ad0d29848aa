// A quick check that numbers have no gap and no infinity.
#pragma once

#include <span>

namespace swarmfit::inline base {

// It does not stop at the first that is not, so that the compiler can use vectors.
inline bool are_finite(std::span<const double> values) {
  double zero = 0;
#pragma omp simd reduction(+ : zero)
  for (const double value : values) zero += 0 * value;
  return zero == 0;
}

}  // namespace swarmfit::inline base
