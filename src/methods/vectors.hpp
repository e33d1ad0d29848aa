// The operations on dense vectors that the methods share.
#pragma once

#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>

namespace swarmfit::inline methods {

inline double inner(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

inline double norm(std::span<const double> a) { return std::sqrt(inner(a, a)); }

// y += a * x, as in BLAS.
inline void axpy(double a, const double* x, std::span<double> y) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += a * x[i];
}

}  // namespace swarmfit::inline methods
