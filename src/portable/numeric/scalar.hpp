// The functions that portable code may call, for `float` and `double`. backends/simd has the same
// set for vectors. NVRTC sees no system header in portable/, so it compiles quickly.
#pragma once

// Everything is inlined. Otherwise the linker could give code for a plain CPU the AVX-512 copy of a
// function.
#ifdef __CUDACC__
#define SWARMFIT_MATH __host__ __device__ __forceinline__
#else
#define SWARMFIT_MATH __attribute__((always_inline)) inline
#endif

#ifdef __CUDA_ARCH__
#define SWARMFIT_UNROLL _Pragma("unroll")
#define SWARMFIT_NO_UNROLL _Pragma("unroll 1")
#define SWARMFIT_LIBM(name) ::name
#else
#define SWARMFIT_UNROLL
#define SWARMFIT_NO_UNROLL
#define SWARMFIT_LIBM(name) __builtin_##name
#endif

// For a short loop over an array that has to stay in registers on a CPU too.
#ifdef __CUDACC__
#define SWARMFIT_UNROLL_FULLY SWARMFIT_UNROLL
#else
#define SWARMFIT_UNROLL_FULLY _Pragma("GCC unroll 8")
#endif

namespace swarmfit::inline numeric {

using Uint32 = unsigned int;
using Seed = unsigned long long;

inline constexpr double kPi = 3.141592653589793;  // NOLINT(modernize-use-std-numbers)

// `RealOf<T>` is the type of one lane of T.
template <class T>
struct Lane {
  using Real = T;
};
template <class T>
using RealOf = typename Lane<T>::Real;

// A plain array that can be copied, since NVRTC has no std::array.
template <class T, int kSize>
struct Array {
  T items[kSize];  // NOLINT(modernize-avoid-c-arrays)

  SWARMFIT_MATH T& operator[](int i) { return items[i]; }
  SWARMFIT_MATH const T& operator[](int i) const { return items[i]; }
};

template <class T>
SWARMFIT_MATH T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

// A scalar has one lane.
SWARMFIT_MATH float& lane_of(float& x, int /*lane*/) { return x; }
SWARMFIT_MATH double& lane_of(double& x, int /*lane*/) { return x; }

template <class T>
SWARMFIT_MATH auto is_number(T x) {
  return x == x;
}

SWARMFIT_MATH float magnitude(float x) { return SWARMFIT_LIBM(fabsf)(x); }
SWARMFIT_MATH double magnitude(double x) { return SWARMFIT_LIBM(fabs)(x); }
SWARMFIT_MATH float square_root(float x) { return SWARMFIT_LIBM(sqrtf)(x); }
SWARMFIT_MATH double square_root(double x) { return SWARMFIT_LIBM(sqrt)(x); }
SWARMFIT_MATH float exponential(float x) { return SWARMFIT_LIBM(expf)(x); }
SWARMFIT_MATH double exponential(double x) { return SWARMFIT_LIBM(exp)(x); }
SWARMFIT_MATH double logarithm(double x) { return SWARMFIT_LIBM(log)(x); }
SWARMFIT_MATH float round_down(float x) { return SWARMFIT_LIBM(floorf)(x); }
SWARMFIT_MATH double round_down(double x) { return SWARMFIT_LIBM(floor)(x); }
SWARMFIT_MATH float power(float x, float y) { return SWARMFIT_LIBM(powf)(x, y); }
SWARMFIT_MATH double power(double x, double y) { return SWARMFIT_LIBM(pow)(x, y); }
SWARMFIT_MATH float arc_tangent(float y, float x) { return SWARMFIT_LIBM(atan2f)(y, x); }
SWARMFIT_MATH double arc_tangent(double y, double x) { return SWARMFIT_LIBM(atan2)(y, x); }

// sin(pi x) for x in [-1/2, 1/2], by as much of Taylor's series as T can resolve.
template <int kPower = 1, class T>
SWARMFIT_MATH T sine_series(T x_squared) {
  using Real = RealOf<T>;
  constexpr double kCoefficient = [] {
    double value = kPi;
    for (int n = 3; n <= kPower; n += 2) value *= -kPi * kPi / (n * (n - 1));
    return value;
  }();
  if constexpr (kPower == (sizeof(Real) == 4 ? 11 : 19)) {
    return T(Real(kCoefficient));
  } else {
    return Real(kCoefficient) + x_squared * sine_series<kPower + 2>(x_squared);
  }
}

#ifdef __CUDA_ARCH__

// float32 is used only to search, never for a result, so the hardware's approximations will do.
SWARMFIT_MATH float logarithm(float x) { return __logf(x); }
SWARMFIT_MATH float reciprocal(float x) { return __fdividef(1.0F, x); }
SWARMFIT_MATH float sin_pi(float x) { return __sinf(x * static_cast<float>(kPi)); }
SWARMFIT_MATH float cos_pi(float x) { return __cosf(x * static_cast<float>(kPi)); }
SWARMFIT_MATH float lesser(float a, float b) { return fminf(a, b); }
SWARMFIT_MATH float greater(float a, float b) { return fmaxf(a, b); }

SWARMFIT_MATH double reciprocal(double x) { return __drcp_rn(x); }
SWARMFIT_MATH double sin_pi(double x) {
  constexpr double kRounder = 0x1.8p52;
  const double shifted = __dadd_rn(x, kRounder);
  const double rest = x - (shifted - kRounder);
  const int sign = __double2loint(shifted) << 31;
  return __hiloint2double(__double2hiint(rest) ^ sign, __double2loint(rest)) *
         sine_series(rest * rest);
}
SWARMFIT_MATH double cos_pi(double x) { return sin_pi(x + 0.5); }

// Beyond 2^51 half-turns, rounding has erased an angle's phase, so it counts as 0.
SWARMFIT_MATH double with_phase(double turns) {
  const unsigned exponent = __double2hiint(turns) & 0x7FF00000U;
  return exponent - 0x43200000U < 0x7FF00000U - 0x43200000U ? 0 : turns;
}
SWARMFIT_MATH float sine(float x) { return __sinf(x); }
SWARMFIT_MATH float cosine(float x) { return __cosf(x); }
SWARMFIT_MATH double sine(double x) { return sin_pi(with_phase(x * (1 / kPi))); }
SWARMFIT_MATH double cosine(double x) { return sin_pi(with_phase(fma(x, 1 / kPi, 0.5))); }

#else

SWARMFIT_MATH float logarithm(float x) { return __builtin_logf(x); }
SWARMFIT_MATH float reciprocal(float x) { return 1 / x; }
SWARMFIT_MATH float sin_pi(float x) { return __builtin_sinf(x * static_cast<float>(kPi)); }
SWARMFIT_MATH float cos_pi(float x) { return __builtin_cosf(x * static_cast<float>(kPi)); }
SWARMFIT_MATH float lesser(float a, float b) { return a < b ? a : b; }
SWARMFIT_MATH float greater(float a, float b) { return a > b ? a : b; }

SWARMFIT_MATH double reciprocal(double x) { return 1 / x; }
SWARMFIT_MATH double sin_pi(double x) { return __builtin_sin(x * kPi); }
SWARMFIT_MATH double cos_pi(double x) { return __builtin_cos(x * kPi); }

SWARMFIT_MATH float sine(float x) { return __builtin_sinf(x); }
SWARMFIT_MATH float cosine(float x) { return __builtin_cosf(x); }
SWARMFIT_MATH double sine(double x) { return __builtin_sin(x); }
SWARMFIT_MATH double cosine(double x) { return __builtin_cos(x); }

#endif

SWARMFIT_MATH double lesser(double a, double b) { return a < b ? a : b; }
SWARMFIT_MATH double greater(double a, double b) { return a > b ? a : b; }

// For any argument. A SIMD pack's `logarithm` is valid only for positive ones.
SWARMFIT_MATH float any_logarithm(float x) { return logarithm(x); }
SWARMFIT_MATH double any_logarithm(double x) { return logarithm(x); }

#ifndef __CUDACC__
// For the last digits of a fit whose residuals are near the rounding of float64.
using Extended = long double;
SWARMFIT_MATH Extended magnitude(Extended x) { return __builtin_fabsl(x); }
SWARMFIT_MATH Extended square_root(Extended x) { return __builtin_sqrtl(x); }
SWARMFIT_MATH Extended exponential(Extended x) { return __builtin_expl(x); }
SWARMFIT_MATH Extended any_logarithm(Extended x) { return __builtin_logl(x); }
SWARMFIT_MATH Extended round_down(Extended x) { return __builtin_floorl(x); }
SWARMFIT_MATH Extended power(Extended x, Extended y) { return __builtin_powl(x, y); }
SWARMFIT_MATH Extended arc_tangent(Extended y, Extended x) { return __builtin_atan2l(y, x); }
SWARMFIT_MATH Extended sine(Extended x) { return __builtin_sinl(x); }
SWARMFIT_MATH Extended cosine(Extended x) { return __builtin_cosl(x); }
#endif

template <class Real>
SWARMFIT_MATH Real infinity() {
#ifdef __CUDA_ARCH__
  return __int_as_float(0x7F800000);
#else
  return __builtin_inff();
#endif
}

SWARMFIT_MATH double not_a_number() {
#ifdef __CUDA_ARCH__
  return __longlong_as_double(0x7FF8000000000000LL);
#else
  return __builtin_nan("");
#endif
}

SWARMFIT_MATH bool is_finite(double x) { return magnitude(x) < infinity<double>(); }

template <class T>
SWARMFIT_MATH T square(T x) {
  return x * x;
}

// NaN gives `lower`.
template <class T>
SWARMFIT_MATH T clamp(T x, RealOf<T> lower, RealOf<T> upper) {
  return lesser(greater(x, T(lower)), T(upper));
}

}  // namespace swarmfit::inline numeric
