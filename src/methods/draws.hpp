// Random numbers for the methods that run on the host.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "portable/numeric/random.hpp"

namespace swarmfit::inline methods {

// The numbers of one sample in one iteration. They depend on nothing else, so any thread may draw
// them, and a method saves no generator.
class Draws {
 public:
  // A back end counts its particles up from 0, and so never draws the same numbers.
  Draws(Stream stream, std::size_t iteration, std::size_t sample)
      : stream_(stream),
        iteration_(static_cast<Uint32>(iteration)),
        particle_(~static_cast<Uint32>(sample)) {}

  Uint32 word() {
    if (used_ % kQuad == 0) words_ = draw(stream_, particle_, used_ / kQuad, iteration_);
    return words_[used_++ % kQuad];
  }

  // In (0, 1), and in (-1, 1).
  double share() { return (word() + 0.5) * 0x1p-32; }
  double signed_share() { return 2 * share() - 1; }

  // Standard normal numbers, by Marsaglia's polar method.
  void fill_normal(std::span<double> values) {
    for (std::size_t i = 0; i < values.size();) {
      const double a = signed_share();
      const double b = signed_share();
      const double radius = a * a + b * b;
      if (radius >= 1) continue;
      const double stretch = std::sqrt(-2 * std::log(radius) / radius);
      values[i++] = a * stretch;
      if (i < values.size()) values[i++] = b * stretch;
    }
  }

 private:
  Stream stream_;
  Uint32 iteration_;
  Uint32 particle_;
  Array<Uint32, kQuad> words_{};
  int used_ = 0;
};

}  // namespace swarmfit::inline methods
