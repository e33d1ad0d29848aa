// Dual numbers, for forward-mode automatic differentiation: each carries one derivative through the
// functions of scalar.hpp.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline numeric {

struct Dual {
  double value;
  double slope;

  // NOLINTNEXTLINE(google-explicit-constructor)
  SWARMFIT_MATH Dual(double value, double slope = 0) : value(value), slope(slope) {}
};

template <>
struct Lane<Dual> {
  using Real = double;
};

SWARMFIT_MATH Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
SWARMFIT_MATH Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
SWARMFIT_MATH Dual operator*(Dual a, Dual b) {
  return {a.value * b.value, a.slope * b.value + a.value * b.slope};
}

SWARMFIT_MATH Dual sin_pi(Dual x) { return {sin_pi(x.value), kPi * cos_pi(x.value) * x.slope}; }
SWARMFIT_MATH Dual cos_pi(Dual x) { return {cos_pi(x.value), -kPi * sin_pi(x.value) * x.slope}; }

SWARMFIT_MATH Dual exponential(Dual x) {
  const double value = exponential(x.value);
  return {value, value * x.slope};
}

SWARMFIT_MATH Dual square_root(Dual x) {
  const double value = square_root(x.value);
  return {value, x.slope == 0 ? 0 : x.slope / (2 * value)};
}

}  // namespace swarmfit::inline numeric
