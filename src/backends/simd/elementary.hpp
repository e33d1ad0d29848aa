// The exponential, logarithm, sine and power of a pack.
#pragma once

#include <limits>
#include <numbers>

#include "backends/simd/pack.hpp"
#include "portable/models/loss.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

// Adding this to a much smaller number rounds that to an integer, which is left in the low bits of
// the mantissa.
template <class Real>
inline constexpr Real kRounder = static_cast<Real>(3ULL << (std::numeric_limits<Real>::digits - 2));

template <class Real>
SWARMFIT_MATH Pack<Real> sin_pi(Pack<Real> x) {
  using Bits = typename Pack<Real>::Bits;
  const Pack<Real> shifted = x + kRounder<Real>;
  const Pack<Real> rest = x - (shifted - kRounder<Real>);
  const Bits sign = bits_as<Bits>(shifted) << (8 * sizeof(Real) - 1);
  return bits_as<Pack<Real>>(bits_as<Bits>(rest) ^ sign) * sine_series(rest * rest);
}

template <class Real>
SWARMFIT_MATH Pack<Real> cos_pi(Pack<Real> x) {
  return sin_pi(x + Real(0.5));
}

// For positive normal numbers. Infinity and NaN give NaN, through the final x - x.
template <class Real>
SWARMFIT_MATH Pack<Real> logarithm(Pack<Real> x) {
  using P = Pack<Real>;
  using Bits = typename P::Bits;
  constexpr int kMantissa = std::numeric_limits<Real>::digits - 1;

  // x = 2^exponent m, with m between the square roots of a half and of two.
  const Bits offset = bits_as<Bits>(P(Real(1))) - bits_as<Bits>(P(Real(0.7071067811865476)));
  const Bits biased = (bits_as<Bits>(x) + offset) >> kMantissa;
  const P m = bits_as<P>(bits_as<Bits>(x) + bits_as<Bits>(P(Real(1))) - (biased << kMantissa));
  const P exponent = bits_as<P>(biased | bits_as<Bits>(P(kRounder<Real>))) -
                     (kRounder<Real> + (std::numeric_limits<Real>::max_exponent - 1));

  // log m = 2 atanh s
  const P s = (m - Real(1)) * reciprocal(m + Real(1));
  constexpr int kLastPower = P::kFloat32 ? 7 : 19;
  P series = Real(2.0 / kLastPower);
#pragma GCC unroll 10
  for (int power = kLastPower - 2; power > 0; power -= 2) {
    series = series * (s * s) + Real(2.0 / power);
  }
  return s * series + exponent * std::numbers::ln2_v<Real> + (x - x);
}

// Leaves a positive number between 1 and 2, and returns the exponent of 2 that it took out. That
// is not finite if the number was not.
template <class Real>
SWARMFIT_MATH Pack<Real> take_exponent(Pack<Real>& x) {
#ifdef __AVX512F__
  const Pack<Real> exponent = native_exponent(x.v);
  x = native_mantissa(x.v);
#else
  using P = Pack<Real>;
  using Bits = typename P::Bits;
  constexpr int kMantissa = std::numeric_limits<Real>::digits - 1;
  const Bits biased = bits_as<Bits>(x) >> kMantissa;
  const P exponent = bits_as<P>(biased | bits_as<Bits>(P(kRounder<Real>))) -
                     (kRounder<Real> + (std::numeric_limits<Real>::max_exponent - 1)) + (x - x);
  x = bits_as<P>(bits_as<Bits>(x) + bits_as<Bits>(P(Real(1))) - (biased << kMantissa));
#endif
  return exponent;
}

// `f(a, b)` of scalars.
template <class Real, class F>
SWARMFIT_MATH Pack<Real> lane_by_lane(Pack<Real> a, Pack<Real> b, const F& f) {
  for (int lane = 0; lane < Pack<Real>::kLanes; ++lane) a.v[lane] = f(a.v[lane], b.v[lane]);
  return a;
}

template <class Real>
SWARMFIT_MATH Pack<Real> round_down(Pack<Real> x) {
  constexpr Real kAllWhole = 1 / std::numeric_limits<Real>::epsilon();
  const Pack<Real> shift = select(x < Real(0), Pack<Real>(-kAllWhole), Pack<Real>(kAllWhole));
  const Pack<Real> nearest = (x + shift) - shift;
  return select(magnitude(x) < kAllWhole, select(x < nearest, nearest - Real(1), nearest), x);
}

template <class Real>
SWARMFIT_MATH Pack<Real> exponential(Pack<Real> x) {
  using P = Pack<Real>;
  // Far enough out to give 0 and infinity. NaN is the second operand, which both keep.
  constexpr Real kReach = P::kFloat32 ? 110 : 760;
  x = lesser(P(kReach), greater(P(-kReach), x));

  // e^x = 2^n e^rest. The first part of ln 2 is short, so that its product with n is exact.
  // NOLINTNEXTLINE(modernize-use-std-numbers)
  constexpr Real kLn2High = P::kFloat32 ? 0x1.63p-1 : 0x1.62e42feep-1;
  constexpr auto kLn2Low =
      static_cast<Real>(P::kFloat32 ? -2.1219444005e-4 : 1.9082149292705877e-10);
  const P n = (x * std::numbers::log2e_v<Real> + kRounder<Real>)-kRounder<Real>;
  const P rest = (x - n * kLn2High) - n * kLn2Low;

  constexpr int kLastPower = P::kFloat32 ? 6 : 13;
  constexpr auto kTaylor = [] {
    Array<Real, kLastPower + 1> coefficients{};
    double factorial = 1;
    for (int k = 0; k <= kLastPower; factorial *= ++k) coefficients.items[k] = Real(1 / factorial);
    return coefficients;
  }();
  P series = kTaylor.items[kLastPower];
#pragma GCC unroll 13
  for (int k = kLastPower - 1; k >= 0; --k) series = series * rest + kTaylor.items[k];

#ifdef __AVX512F__
  return native_scale(series.v, n.v);
#else
  // In two halves, each of which is a normal number.
  const auto two_to = [](P whole) {
    const P biased = whole + (kRounder<Real> + (std::numeric_limits<Real>::max_exponent - 1));
    return bits_as<P>(bits_as<typename P::Bits>(biased) << (std::numeric_limits<Real>::digits - 1));
  };
  const P half = (n * Real(0.5) + kRounder<Real>)-kRounder<Real>;
  return series * two_to(half) * two_to(n - half);
#endif
}

// The functions below are vectorized for ordinary arguments. A pack with any other goes to the C
// library.
template <class Real>
SWARMFIT_MATH bool all_between(Pack<Real> x, Real low, Real high) {
  return (lanes_below(Pack<Real>(low), x) & lanes_below(x, Pack<Real>(high))) ==
         (1U << Pack<Real>::kLanes) - 1;
}

template <class Real>
SWARMFIT_MATH bool all_positive(Pack<Real> x) {
  constexpr Real kLeast = std::numeric_limits<Real>::min();
  return all_between(x, kLeast, 1 / kLeast);
}

template <class Real>
SWARMFIT_MATH Pack<Real> any_logarithm(Pack<Real> x) {
  if (all_positive(x)) return logarithm(x);
  return lane_by_lane(x, x, [](Real a, Real) { return swarmfit::logarithm(a); });
}

template <class Real>
SWARMFIT_MATH Pack<Real> power(Pack<Real> x, Pack<Real> y) {
  constexpr Real kInfinite = std::numeric_limits<Real>::infinity();
  if (all_positive(x) && all_between(y, -kInfinite, kInfinite)) {
    return exponential(y * logarithm(x));
  }
  return lane_by_lane(x, y, [](Real a, Real b) { return swarmfit::power(a, b); });
}

// Dividing by pi shifts the angle by a rounding error, which is small only while the angle is.
inline constexpr float kLargestAngle = 1e5;

template <class Real>
SWARMFIT_MATH Pack<Real> sine(Pack<Real> x) {
  if (all_between<Real>(x, -kLargestAngle, kLargestAngle))
    return sin_pi(x * std::numbers::inv_pi_v<Real>);
  return lane_by_lane(x, x, [](Real a, Real) { return swarmfit::sine(a); });
}

template <class Real>
SWARMFIT_MATH Pack<Real> cosine(Pack<Real> x) {
  if (all_between<Real>(x, -kLargestAngle, kLargestAngle))
    return cos_pi(x * std::numbers::inv_pi_v<Real>);
  return lane_by_lane(x, x, [](Real a, Real) { return swarmfit::cosine(a); });
}

template <class Real>
SWARMFIT_MATH Pack<Real> arc_tangent(Pack<Real> y, Pack<Real> x) {
  return lane_by_lane(y, x, [](Real a, Real b) { return swarmfit::arc_tangent(a, b); });
}

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA

// It multiplies the factors, and takes one logarithm at the end. The product's exponent is kept
// apart, so that it cannot overflow.
template <class Real>
struct swarmfit::models::LogSum<swarmfit::backends::simd::SWARMFIT_ISA::Pack<Real>> {
  using P = backends::simd::SWARMFIT_ISA::Pack<Real>;

  P mantissa = Real(1);
  P exponent = Real(0);

  SWARMFIT_MATH void add_logarithm_of(P factor) {
    mantissa = mantissa * factor;
    exponent = exponent + take_exponent(mantissa);
  }
  [[nodiscard]] SWARMFIT_MATH P value() const {
    return logarithm(mantissa) + exponent * std::numbers::ln2_v<Real>;
  }
};
