// The widest vectors of the instruction set being compiled for, and the few operations on them that
// the compiler's vector extension lacks or translates badly.
#pragma once

#include <cstdint>

#include "portable/numeric/scalar.hpp"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#ifdef __AVX512F__
#define SWARMFIT_VECTOR_BYTES 64
#define SWARMFIT_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define SWARMFIT_VECTOR_BYTES 32
#define SWARMFIT_X86(name) _mm256_##name
#else
#define SWARMFIT_VECTOR_BYTES 16
#define SWARMFIT_X86(name) _mm_##name
#endif

namespace swarmfit::backends::simd::SWARMFIT_ISA {

inline constexpr int kVectorBytes = SWARMFIT_VECTOR_BYTES;

using Floats = float __attribute__((vector_size(kVectorBytes)));
using Doubles = double __attribute__((vector_size(kVectorBytes)));
using Ints = std::int32_t __attribute__((vector_size(kVectorBytes)));
using Longs = long long __attribute__((vector_size(kVectorBytes)));
using Words32 = std::uint32_t __attribute__((vector_size(kVectorBytes)));
using Words64 = std::uint64_t __attribute__((vector_size(kVectorBytes)));

template <class To, class From>
SWARMFIT_MATH To bits_as(From value) {
  return __builtin_bit_cast(To, value);
}

#ifdef __SSE2__

SWARMFIT_MATH Floats native_min(Floats a, Floats b) { return SWARMFIT_X86(min_ps)(a, b); }
SWARMFIT_MATH Floats native_max(Floats a, Floats b) { return SWARMFIT_X86(max_ps)(a, b); }
SWARMFIT_MATH Floats native_sqrt(Floats x) { return SWARMFIT_X86(sqrt_ps)(x); }
SWARMFIT_MATH Doubles native_min(Doubles a, Doubles b) { return SWARMFIT_X86(min_pd)(a, b); }
SWARMFIT_MATH Doubles native_max(Doubles a, Doubles b) { return SWARMFIT_X86(max_pd)(a, b); }
SWARMFIT_MATH Doubles native_sqrt(Doubles x) { return SWARMFIT_X86(sqrt_pd)(x); }

// The low 32 bits of each lane times a word, in 64 bits.
SWARMFIT_MATH Words64 widening_product(Words64 a, Uint32 b) {
  return bits_as<Words64>(SWARMFIT_X86(mul_epu32)(bits_as<Longs>(a), Longs{} + b));
}

#else

template <class V>
SWARMFIT_MATH V native_min(V a, V b) {
  return a < b ? a : b;
}
template <class V>
SWARMFIT_MATH V native_max(V a, V b) {
  return a > b ? a : b;
}
template <class V>
SWARMFIT_MATH V native_sqrt(V x) {
  for (unsigned i = 0; i < sizeof(V) / sizeof(x[0]); ++i) x[i] = square_root(x[i]);
  return x;
}
SWARMFIT_MATH Words64 widening_product(Words64 a, Uint32 b) { return (a & 0xFFFFFFFFU) * b; }

#endif

#ifdef __AVX512F__

// Dividing 512 bits is slow; an estimate and Newton's steps are not.
SWARMFIT_MATH Floats native_reciprocal(Floats x) {
  const Floats guess = _mm512_rcp14_ps(x);
  return guess + guess * (1.0F - x * guess);
}
SWARMFIT_MATH Doubles native_reciprocal(Doubles x) {
  Doubles guess = _mm512_rcp14_pd(x);
  guess += guess * (1.0 - x * guess);
  return guess + guess * (1.0 - x * guess);
}

// x times 2^n.
SWARMFIT_MATH Floats native_scale(Floats x, Floats n) { return _mm512_scalef_ps(x, n); }
SWARMFIT_MATH Doubles native_scale(Doubles x, Doubles n) { return _mm512_scalef_pd(x, n); }

// x is its mantissa, which is between 1 and 2, times 2 to its exponent.
SWARMFIT_MATH Floats native_exponent(Floats x) { return _mm512_getexp_ps(x); }
SWARMFIT_MATH Doubles native_exponent(Doubles x) { return _mm512_getexp_pd(x); }
SWARMFIT_MATH Floats native_mantissa(Floats x) {
  return _mm512_getmant_ps(x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_src);
}
SWARMFIT_MATH Doubles native_mantissa(Doubles x) {
  return _mm512_getmant_pd(x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_src);
}

// A bit for each lane where a < b.
SWARMFIT_MATH unsigned native_below(Floats a, Floats b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}
SWARMFIT_MATH unsigned native_below(Doubles a, Doubles b) {
  return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
}

#else

SWARMFIT_MATH Floats native_reciprocal(Floats x) { return 1.0F / x; }
SWARMFIT_MATH Doubles native_reciprocal(Doubles x) { return 1.0 / x; }

#ifdef __SSE2__
SWARMFIT_MATH unsigned native_below(Floats a, Floats b) {
  return SWARMFIT_X86(movemask_ps)(bits_as<Floats>(a < b));
}
SWARMFIT_MATH unsigned native_below(Doubles a, Doubles b) {
  return SWARMFIT_X86(movemask_pd)(bits_as<Doubles>(a < b));
}
#else
template <class V>
SWARMFIT_MATH unsigned native_below(V a, V b) {
  unsigned lanes = 0;
  for (unsigned i = 0; i < sizeof(V) / sizeof(a[0]); ++i) lanes |= a[i] < b[i] ? 1U << i : 0;
  return lanes;
}
#endif

#endif

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
