// A vector of numbers that math/ can use wherever it uses one.
#pragma once

#include <limits>
#include <numbers>
#include <type_traits>

#include "swarmfit/math/scalar.hpp"
#include "swarmfit/simd/native.hpp"

namespace swarmfit::simd::SWARMFIT_ISA {

template <class Real>
struct Pack {
  static constexpr bool kSingle = sizeof(Real) == 4;
  static constexpr int kLanes = kVectorBytes / sizeof(Real);
  using Vector = std::conditional_t<kSingle, Floats, Doubles>;
  using Bits = std::conditional_t<kSingle, Words32, Words64>;
  using Mask = decltype(Vector{} < Vector{});

  Vector v;

  Pack() = default;
  SWARMFIT_MATH Pack(Real value) : v(value - Vector{}) {}  // NOLINT(google-explicit-constructor)
  SWARMFIT_MATH Pack(Vector vector) : v(vector) {}         // NOLINT(google-explicit-constructor)

  SWARMFIT_MATH static Pack load(const Real* source) {
    return Vector(*reinterpret_cast<const Unaligned*>(source));
  }
  SWARMFIT_MATH void store(Real* target) const { *reinterpret_cast<Unaligned*>(target) = v; }

  // 0, 1, 2, ...
  SWARMFIT_MATH static Pack lane_numbers() {
    Vector numbers{};
    for (int lane = 0; lane < kLanes; ++lane) numbers[lane] = Real(lane);
    return numbers;
  }

  friend SWARMFIT_MATH Pack operator+(Pack a, Pack b) { return a.v + b.v; }
  friend SWARMFIT_MATH Pack operator-(Pack a, Pack b) { return a.v - b.v; }
  friend SWARMFIT_MATH Pack operator*(Pack a, Pack b) { return a.v * b.v; }
  friend SWARMFIT_MATH Pack operator-(Pack a) { return -a.v; }
  friend SWARMFIT_MATH Mask operator<(Pack a, Pack b) { return a.v < b.v; }
  friend SWARMFIT_MATH Mask operator==(Pack a, Pack b) { return a.v == b.v; }

  friend SWARMFIT_MATH Pack select(Mask mask, Pack yes, Pack no) { return mask ? yes.v : no.v; }
  friend SWARMFIT_MATH unsigned lanes_below(Pack a, Pack b) { return native_below(a.v, b.v); }
  friend SWARMFIT_MATH Pack lesser(Pack a, Pack b) { return native_min(a.v, b.v); }
  friend SWARMFIT_MATH Pack greater(Pack a, Pack b) { return native_max(a.v, b.v); }
  friend SWARMFIT_MATH Pack square_root(Pack x) { return native_sqrt(x.v); }
  friend SWARMFIT_MATH Pack reciprocal(Pack x) { return native_reciprocal(x.v); }

 private:
  // GCC drops attributes from a `using` of a dependent type.
  typedef Real Unaligned  // NOLINT(modernize-use-using)
      __attribute__((vector_size(kVectorBytes), aligned(alignof(Real))));
};

// Adding it to a number below a third of it leaves the nearest integer in the mantissa's low bits.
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
  constexpr int kLastPower = P::kSingle ? 7 : 19;
  P series = Real(2.0 / kLastPower);
#pragma GCC unroll 10
  for (int power = kLastPower - 2; power > 0; power -= 2) {
    series = series * (s * s) + Real(2.0 / power);
  }
  return s * series + exponent * std::numbers::ln2_v<Real> + (x - x);
}

// Lane by lane: no objective calls it more than twice an evaluation.
template <class Real>
SWARMFIT_MATH Pack<Real> exponential(Pack<Real> x) {
  for (int lane = 0; lane < Pack<Real>::kLanes; ++lane)
    x.v[lane] = swarmfit::exponential(x.v[lane]);
  return x;
}

}  // namespace swarmfit::simd::SWARMFIT_ISA

namespace swarmfit {

template <class R>
struct Lane<simd::SWARMFIT_ISA::Pack<R>> {
  using Real = R;
};

}  // namespace swarmfit
