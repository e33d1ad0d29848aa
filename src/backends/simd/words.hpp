// A random word for each lane of a Pack<Real>, as portable/numeric/random.hpp computes them.
#pragma once

#include <utility>

#include "backends/simd/elementary.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

inline constexpr int kWordsPerPart = kVectorBytes / 8;

// Philox multiplies 32 bits into 64, so each word lives in the low half of a 64-bit lane and the
// high half holds rubbish. A pack of floats takes two such parts, or one if it is half empty.
template <class Real, int kParts = Pack<Real>::kLanes / kWordsPerPart>
struct Words {
  Array<Words64, kParts> parts;

  Words() = default;
  SWARMFIT_MATH explicit Words(Uint32 word) {
    for (int i = 0; i < kParts; ++i) parts[i] = bits_as<Words64>(Words32{} + word);
  }

  // first, first + 1, ...
  SWARMFIT_MATH static Words counting_from(Uint32 first) {
    Words words(first);
    for (int i = 0; i < kParts; ++i) {
      Words64 steps{};
      for (int lane = 0; lane < kWordsPerPart; ++lane) steps[lane] = i * kWordsPerPart + lane;
      words.parts[i] += steps;
    }
    return words;
  }

  // The words side by side, in 32 bits each.
  [[nodiscard]] SWARMFIT_MATH Words32 dense() const {
    return low_halves(std::make_integer_sequence<int, 2 * kWordsPerPart>{});
  }

  friend SWARMFIT_MATH Words operator^(Words a, const Words& b) {
    for (int i = 0; i < kParts; ++i) a.parts[i] ^= b.parts[i];
    return a;
  }

  friend SWARMFIT_MATH Product<Words> multiply_wide(const Words& a, Uint32 b) {
    Product<Words> product;
    for (int i = 0; i < kParts; ++i) {
      product.low.parts[i] = widening_product(a.parts[i], b);
      product.high.parts[i] = product.low.parts[i] >> 32U;
    }
    return product;
  }

  // Rounded to float32 in both precisions, as the scalar `uniform` is.
  friend SWARMFIT_MATH Pack<Real> uniform(const Words& words) {
    const Floats floats = __builtin_convertvector(words.dense(), Floats) * 0x1p-32F + 0x1p-33F;
    typename Pack<Real>::Vector result{};
    for (int lane = 0; lane < Pack<Real>::kLanes; ++lane) result[lane] = floats[lane];
    return result;
  }

 private:
  template <int... kLane>
  [[nodiscard]] SWARMFIT_MATH Words32
  low_halves(std::integer_sequence<int, kLane...> /*lanes*/) const {
    return __builtin_shufflevector(bits_as<Words32>(parts[0]), bits_as<Words32>(parts[kParts - 1]),
                                   (2 * kLane)...);
  }
};

// Finished words, each in the lane of its particle.
template <class Real>
struct Drawn {
  typename Pack<Real>::Bits bits;

  Drawn() = default;
  template <int kParts>
  SWARMFIT_MATH explicit Drawn(const Words<Real, kParts>& words) {
    if constexpr (Pack<Real>::kFloat32) {
      bits = words.dense();
    } else {
      bits = words.parts[0];
    }
  }
};

template <int kHalf>
SWARMFIT_MATH Pack<float> times_half(Drawn<float> words, float factor) {
  const Words32 half = kHalf == 0 ? words.bits & 0xFFFFU : words.bits >> 16U;
  return __builtin_convertvector(bits_as<Ints>(half), Floats) * factor;
}

// As on the GPU, the bits are written into a mantissa, because only AVX-512 can convert 64-bit
// integers.
template <int kHalf>
SWARMFIT_MATH Pack<double> times_half(Drawn<double> words, double factor) {
  const Pack<double> rounder = kRounder<double>;
  const Words64 half = words.bits >> (16U * kHalf) & 0xFFFFU;
  return (bits_as<Pack<double>>(half | bits_as<Words64>(rounder)) - rounder) * factor;
}

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
