// A SIMD vector of numbers, which the code in portable/ can use in place of one number.
#pragma once

#include <type_traits>
#include <utility>

#include "backends/simd/native.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

template <class Real>
struct Pack {
  static constexpr bool kFloat32 = sizeof(Real) == 4;
  static constexpr int kLanes = kVectorBytes / sizeof(Real);
  using Vector = std::conditional_t<kFloat32, Floats, Doubles>;
  using Bits = std::conditional_t<kFloat32, Words32, Words64>;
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
  friend SWARMFIT_MATH Mask operator<=(Pack a, Pack b) { return a.v <= b.v; }
  friend SWARMFIT_MATH Mask operator==(Pack a, Pack b) { return a.v == b.v; }

  friend SWARMFIT_MATH Real& lane_of(Pack& x, int lane) {
    return reinterpret_cast<Real*>(&x.v)[lane];
  }
  friend SWARMFIT_MATH Pack select(Mask mask, Pack yes, Pack no) { return mask ? yes.v : no.v; }
  friend SWARMFIT_MATH unsigned lanes_below(Pack a, Pack b) { return native_below(a.v, b.v); }
  friend SWARMFIT_MATH Pack lesser(Pack a, Pack b) { return native_min(a.v, b.v); }
  friend SWARMFIT_MATH Pack greater(Pack a, Pack b) { return native_max(a.v, b.v); }
  friend SWARMFIT_MATH Pack magnitude(Pack x) { return native_max(-x.v, x.v); }
  friend SWARMFIT_MATH Pack operator/(Pack a, Pack b) { return a.v / b.v; }
  friend SWARMFIT_MATH Pack square_root(Pack x) { return native_sqrt(x.v); }
  friend SWARMFIT_MATH Pack reciprocal(Pack x) { return native_reciprocal(x.v); }

 private:
  // GCC drops attributes from a `using` of a dependent type.
  typedef Real Unaligned  // NOLINT(modernize-use-using)
      __attribute__((vector_size(kVectorBytes), aligned(alignof(Real))));
};

SWARMFIT_MATH double sum_lanes(Pack<double> x) {
#pragma GCC unroll 3
  for (int step = Pack<double>::kLanes / 2; step > 0; step /= 2) {
    Doubles partner{};
#pragma GCC unroll 8
    for (int lane = 0; lane < Pack<double>::kLanes; ++lane) partner[lane] = x.v[lane ^ step];
    x = x + partner;
  }
  return x.v[0];
}

// Lane i gets `sum_lanes(packs[i])`, with far fewer shuffles than summing each would take.
template <int kStep = 1>
SWARMFIT_MATH Pack<double> sum_each(const Pack<double>* packs) {
  if constexpr (kStep == Pack<double>::kLanes) {
    return packs[0];
  } else {
    const Doubles low = sum_each<2 * kStep>(packs).v;
    const Doubles high = sum_each<2 * kStep>(packs + kStep).v;
    return [&]<int... kLane>(std::integer_sequence<int, kLane...>) __attribute__((always_inline)) {
      constexpr int kHigh = sizeof...(kLane);
      return __builtin_shufflevector(low, high, (kLane + ((kLane & kStep) == 0 ? 0 : kHigh))...) +
             __builtin_shufflevector(low, high,
                                     ((kLane ^ kStep) + ((kLane & kStep) == 0 ? 0 : kHigh))...);
    }(std::make_integer_sequence<int, Pack<double>::kLanes>());
  }
}

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA

namespace swarmfit {

template <class R>
struct Lane<backends::simd::SWARMFIT_ISA::Pack<R>> {
  using Real = R;
};

}  // namespace swarmfit
