// The functions that the mathematics may call, for `float` and `double`. simd/pack.hpp has the same
// set for vectors. Nothing in math/ includes a system header, so that NVRTC compiles it quickly.
#pragma once

// Everything is inlined: a copy compiled for one instruction set must never serve another.
#ifdef __CUDACC__
#define SWARMFIT_MATH __host__ __device__ __forceinline__
#else
#define SWARMFIT_MATH __attribute__((always_inline)) inline
#endif

#ifdef __CUDA_ARCH__
#define SWARMFIT_UNROLL _Pragma("unroll")
#define SWARMFIT_LIBM(name) ::name
#else
#define SWARMFIT_UNROLL
#define SWARMFIT_LIBM(name) __builtin_##name
#endif

namespace swarmfit {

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

SWARMFIT_MATH double magnitude(double x) { return SWARMFIT_LIBM(fabs)(x); }
SWARMFIT_MATH float square_root(float x) { return SWARMFIT_LIBM(sqrtf)(x); }
SWARMFIT_MATH double square_root(double x) { return SWARMFIT_LIBM(sqrt)(x); }
SWARMFIT_MATH float exponential(float x) { return SWARMFIT_LIBM(expf)(x); }
SWARMFIT_MATH double exponential(double x) { return SWARMFIT_LIBM(exp)(x); }
SWARMFIT_MATH double logarithm(double x) { return SWARMFIT_LIBM(log)(x); }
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

// Single precision only ever searches, so it takes the hardware's approximations.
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

#endif

SWARMFIT_MATH double lesser(double a, double b) { return a < b ? a : b; }
SWARMFIT_MATH double greater(double a, double b) { return a > b ? a : b; }

template <class Real>
SWARMFIT_MATH Real infinity() {
#ifdef __CUDA_ARCH__
  return __int_as_float(0x7F800000);
#else
  return __builtin_inff();
#endif
}

template <class T>
SWARMFIT_MATH T square(T x) {
  return x * x;
}

template <class T>
SWARMFIT_MATH T clamp(T x, RealOf<T> lower, RealOf<T> upper) {
  return lesser(greater(x, T(lower)), T(upper));
}

}  // namespace swarmfit
