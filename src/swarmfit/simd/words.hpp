// A random word for each lane of a Pack<Real>, as math/random.hpp computes them.
#pragma once

#include "swarmfit/math/random.hpp"
#include "swarmfit/simd/pack.hpp"

namespace swarmfit::simd::SWARMFIT_ISA {

// Philox multiplies 32 bits into 64, so each word lives in the low half of a 64-bit lane and the
// high half holds rubbish. For floats that takes two vectors: the even lanes and the odd ones.
template <class Real>
struct Words {
  static constexpr int kParts = Pack<Real>::kSingle ? 2 : 1;
  using Bits = typename Pack<Real>::Bits;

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
      for (int lane = 0; lane < kVectorBytes / 8; ++lane) steps[lane] = lane * kParts + i;
      words.parts[i] += steps;
    }
    return words;
  }

  // Each word in its own lane.
  [[nodiscard]] SWARMFIT_MATH Bits gathered() const {
    if constexpr (kParts == 2) {
      return bits_as<Bits>((parts[0] & 0xFFFFFFFFU) | (parts[1] << 32U));
    } else {
      return parts[0] & 0xFFFFFFFFU;
    }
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

  // Rounded to single precision in both precisions, as the scalar one is.
  friend SWARMFIT_MATH Pack<Real> uniform(const Words& w) {
    const Floats floats =
        __builtin_convertvector(bits_as<Words32>(w.gathered()), Floats) * 0x1p-32F + 0x1p-33F;
    typename Pack<Real>::Vector result{};
    for (int lane = 0; lane < Pack<Real>::kLanes; ++lane) result[lane] = floats[lane * 2 / kParts];
    return result;
  }
};

template <int kHalf, class Real>
SWARMFIT_MATH Pack<Real> times_half(const Words<Real>& words, Real factor) {
  const auto half = kHalf == 0 ? words.gathered() & 0xFFFFU : words.gathered() >> 16U;
  if constexpr (Pack<Real>::kSingle) {
    return Pack<Real>(__builtin_convertvector(bits_as<Ints>(half), Floats)) * factor;
  } else {
    const Pack<Real> rounder = kRounder<Real>;
    return (bits_as<Pack<Real>>(half | bits_as<Words64>(rounder)) - rounder) * factor;
  }
}

}  // namespace swarmfit::simd::SWARMFIT_ISA
