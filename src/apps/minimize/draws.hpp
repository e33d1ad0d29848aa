// Random numbers for the swarms that run on the host, one after another.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "portable/numeric/random.hpp"

namespace swarmfit::minimization {

// They depend only on the seed and the search's number. A back end never draws the same ones,
// since none has that many particles.
class Draws {
 public:
  Draws(Seed seed, Uint32 search) : stream_{seed, search} {}

  // In (0, 1).
  double share() {
    if (used_ == kQuad) {
      words_ =
          draw(stream_, ~Uint32{0}, static_cast<int>(blocks_ >> 32U), static_cast<Uint32>(blocks_));
      ++blocks_;
      used_ = 0;
    }
    return (words_[used_++] + 0.5) * 0x1p-32;
  }

  double signed_share() { return 2 * share() - 1; }

  // Standard normal ones, by Marsaglia's polar method.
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

  void serialize(auto& archive) { archive(blocks_, words_.items, used_); }

 private:
  Stream stream_;
  Seed blocks_ = 0;
  Array<Uint32, kQuad> words_{};
  int used_ = kQuad;
};

}  // namespace swarmfit::minimization
