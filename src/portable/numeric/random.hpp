// Random numbers from Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), addressed as cuRAND
// addresses it. A draw depends only on where it is used, so no thread, chunk or back end can change
// it.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline numeric {

// One block of four words serves four neighbouring dimensions of a particle: a quad.
inline constexpr int kQuad = 4;

SWARMFIT_MATH constexpr int quads_in(int dimensions) { return (dimensions + kQuad - 1) / kQuad; }

// Each use of random numbers has a round of its own.
inline constexpr Uint32 kPositionRound = 0;
inline constexpr Uint32 kVelocityRound = 1;
SWARMFIT_MATH Uint32 round_of(int iteration) {
  return kVelocityRound + static_cast<Uint32>(iteration);
}

// Draws that belong to no dimension use negative quads, which cannot collide with a dimension's.
inline constexpr int kInformantsQuad = -1;
inline constexpr int kRuleQuad = -2;
inline constexpr int kConsensusQuad = -3;

// The draws of one swarm.
struct Stream {
  Seed seed;
  Uint32 row;
};

template <class W>
struct Product {
  W high;
  W low;
};

SWARMFIT_MATH Product<Uint32> multiply_wide(Uint32 a, Uint32 b) {
#ifdef __CUDA_ARCH__
  return {__umulhi(a, b), a * b};
#else
  const Seed product = static_cast<Seed>(a) * b;
  return {static_cast<Uint32>(product >> 32U), static_cast<Uint32>(product)};
#endif
}

// Equals `curand4` after `curand_init(seed, row << 32 | particle, (quad << 32 | round) * 4)`.
template <class W>
SWARMFIT_MATH Array<W, kQuad> draw(const Stream& stream, W particle, int quad, Uint32 round) {
  Array<W, kQuad> block{W(round), W(static_cast<Uint32>(quad)), particle, W(stream.row)};
  auto key_low = static_cast<Uint32>(stream.seed);
  auto key_high = static_cast<Uint32>(stream.seed >> 32U);
  SWARMFIT_UNROLL
  for (int i = 0; i < 10; ++i) {
    const Product<W> first = multiply_wide(block[0], 0xD2511F53U);
    const Product<W> second = multiply_wide(block[2], 0xCD9E8D57U);
    block = {second.high ^ block[1] ^ W(key_low), second.low, first.high ^ block[3] ^ W(key_high),
             first.low};
    key_low += 0x9E3779B9U;
    key_high += 0xBB67AE85U;
  }
  return block;
}

// From 0 to count - 1.
SWARMFIT_MATH int pick(Uint32 word, int count) {
  return static_cast<int>(multiply_wide(word, static_cast<Uint32>(count)).high);
}

// Derives further words from one, a different word for each k, with two of Philox's products.
SWARMFIT_MATH Uint32 remix(Uint32 word, int k) {
  const Product<Uint32> first =
      multiply_wide(word + 0x9E3779B9U * static_cast<Uint32>(k + 1), 0xD2511F53U);
  const Product<Uint32> second = multiply_wide(first.high ^ first.low, 0xCD9E8D57U);
  return second.high ^ second.low;
}

// In (0, 1], as `curand_uniform`.
SWARMFIT_MATH float uniform(Uint32 word) { return static_cast<float>(word) * 0x1p-32F + 0x1p-33F; }

// A factor times the low (0) or high (1) 16 bits of a word, rounded once.
template <int kHalf, class Real>
SWARMFIT_MATH Real times_half(Uint32 word, Real factor) {
#ifdef __CUDA_ARCH__
  // The bits are written into a mantissa, because the GPU converts integers slowly.
  constexpr Uint32 kBytes = kHalf == 0 ? 0x7610 : 0x7632;
  if constexpr (sizeof(Real) == 4) {
    return fmaf(__uint_as_float(__byte_perm(word, 0x4B000000, kBytes)), factor, -0x1p23F * factor);
  } else {
    const auto half = static_cast<int>(__byte_perm(word, 0, kBytes));
    return fma(__hiloint2double(0x43300000, half), factor, -0x1p52 * factor);
  }
#else
  return static_cast<Real>(word >> (16U * kHalf) & 0xFFFFU) * factor;
#endif
}

}  // namespace swarmfit::inline numeric
