// Special functions, always in float64. The formulas are those of NIST's Digital Library of
// Mathematical Functions (DLMF).
#pragma once

#ifndef __CUDACC_RTC__
#include <cmath>  // not every compiler has j0, j1 and lgamma_r built in
#endif

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline numeric::special {

SWARMFIT_MATH double gamma(double x) { return SWARMFIT_LIBM(tgamma)(x); }

SWARMFIT_MATH double lgamma(double x) {
#ifdef __CUDA_ARCH__
  return ::lgamma(x);
#else
  int sign = 0;  // the plain function writes it to a global, on which threads would race
  return ::lgamma_r(x, &sign);
#endif
}

// The slope of lgamma, by reflection (5.5.4), recurrence (5.5.2) and the series for large x
// (5.11.2).
SWARMFIT_MATH double digamma(double x) {
  double sum = 0;
  if (x < 0) {
    sum = -kPi / SWARMFIT_LIBM(tan)(kPi * (x - SWARMFIT_LIBM(round)(x)));
    x = 1 - x;
  }
  while (x < 16) {
    sum -= 1 / x;
    x += 1;
  }
  const double u = 1 / (x * x);
  return sum + logarithm(x) - 0.5 / x -
         u * (1.0 / 12 - u * (1.0 / 120 - u * (1.0 / 252 - u * (1.0 / 240 - u / 132))));
}

SWARMFIT_MATH double j0(double x) { return ::j0(x); }
SWARMFIT_MATH double j1(double x) { return ::j1(x); }

// Of order 0 or 1, for x from 0 on: the power series (10.25.2), or that for large x (10.40.1).
SWARMFIT_MATH double modified_bessel(int order, double x) {
  constexpr double kLarge = 20;
  constexpr double kNegligible = 1e-17;
  const bool is_large = x > kLarge;
  double sum = 1;
  double term = 1;
  for (int k = 1; magnitude(term) > kNegligible * sum; ++k) {
    term *= is_large ? ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x)
                     : x * x / (4 * k * (k + order));
    sum += term;
  }
  if (!is_large) return order == 0 ? sum : sum * x / 2;
  // exp(x) alone would overflow a little before the result does.
  const double root = exponential(x / 2);
  return is_finite(root) ? root * (sum / square_root(2 * kPi * x)) * root : root;
}

SWARMFIT_MATH double i0(double x) { return modified_bessel(0, magnitude(x)); }
SWARMFIT_MATH double i1(double x) { return (x < 0 ? -1 : 1) * modified_bessel(1, magnitude(x)); }

// The principal branch, by Halley's method (Corless and others, 1996). It is NaN below -1/e.
SWARMFIT_MATH double lambertw(double x) {
  constexpr double kInverseE = 0.36787944117144233;
  if (!(x >= -kInverseE)) return not_a_number();
  if (!is_finite(x)) return x;
  double w = 0;
  if (x < -0.25) {
    const double p = square_root(2 * (x + kInverseE) / kInverseE);
    w = -1 + p * (1 + p * (-1.0 / 3 + p * 11 / 72));
    if (p < 1e-3) return w;  // where the steps would divide by nearly 0
  } else {
    const double rough = SWARMFIT_LIBM(log1p)(x);
    w = rough * (1 - SWARMFIT_LIBM(log1p)(rough) / (2 + rough));
  }
  for (int step = 0; step < 3; ++step) {
    const double miss = w - x * exponential(-w);
    w -= miss / (w + 1 - (w + 2) * miss / (2 * w + 2));
  }
  return w;
}

}  // namespace swarmfit::inline numeric::special
