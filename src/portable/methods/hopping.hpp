// The proposals of a swarm of minima. None of them knows anything of the problem but its box.
//
//   scatter  a random point, for a particle that has no minimum yet
//   kick     moves every coordinate a little
//   redraw   draws one to four coordinates anew, adjacent or scattered
//   borrow   takes a run of coordinates from a neighbour's minimum
//   pull     moves each coordinate a random part of the way to a neighbour's minimum
#pragma once

#include "portable/methods/minima.hpp"

namespace swarmfit::inline methods {

// One proposal. Its choices are made once, and then any thread can work out any coordinate.
template <class Real>
class Proposal {
 public:
  // `last` is the population as it stood at the start of the epoch.
  SWARMFIT_MATH Proposal(const MinimaRules& rules, const MeritForm& form, const Population& last,
                         int number, const Particle& particle)
      : dimensions_(form.dimensions) {
    const Array<Uint32, kQuad> words =
        draw(rules.stream, static_cast<Uint32>(number), 0, particle.hops);
    word_ = words[0];
    float share = uniform(words[1]);
    SWARMFIT_UNROLL
    for (int k = 0; k < kHops - 1; ++k) {
      share -= rules.shares[k];
      if (share > 0) hop_ = k + 1;
    }

    const int neighbour = neighbour_of(rules, number, words[2]);
    neighbour_ = last.vectors + static_cast<long long>(neighbour) * form.vectors_size();
    // A neighbour with no minimum, or with the same one, has nothing to offer.
    const double rival = last.particles[neighbour].cost;
    if (hop_ >= kBorrow && (rival == infinity<double>() || rival == particle.cost)) {
      hop_ = (words[3] & 1U) == 0 ? kKick : kRedraw;
    }
    if (particle.cost == infinity<double>()) hop_ = kScatter;
    choose_sizes(words, particle.reach);
  }

  // For a search without neighbours: a scatter, a kick or a redraw. It uses the first and the last
  // of the words.
  SWARMFIT_MATH Proposal(const Array<Uint32, kQuad>& words, int dimensions, int hop, float reach)
      : dimensions_(dimensions), hop_(hop), word_(words[0]) {
    choose_sizes(words, reach);
  }

  [[nodiscard]] SWARMFIT_MATH int hop() const { return hop_; }

  // `own` is that coordinate of the particle's minimum.
  [[nodiscard]] SWARMFIT_MATH Real coordinate(int d, Real own, Real period) const {
    const Real share = uniform(remix(word_, d));
    Real x = own;
    if (hop_ == kKick) {
      x += reach_ * (2 * share - 1);
    } else if (hop_ == kPull) {
      x += share * (static_cast<Real>(neighbour_[d]) - own);
    } else if (hop_ == kScatter || is_chosen(d)) {
      x = hop_ == kBorrow ? static_cast<Real>(neighbour_[d]) : share + kMargin * (2 * share - 1);
    }
    // The middle period leaves the descent the most room.
    if (period > 0) x -= period * round_down((x - Real(0.5)) / period + Real(0.5));
    return clamp(x, 0, 1);
  }

 private:
  static constexpr int kMostRedrawn = 4;
  static constexpr int kNeighboursOnASide = 8;
  static constexpr Real kSpreadOfKicks = 0.4F;  // as a share of the particle's reach
  // Minima often lie on a bound, so a drawn coordinate may fall this far outside, and is clamped.
  static constexpr Real kMargin = 0.05F;

  // Short runs and few redrawn coordinates are the likeliest to gain, and so come most often.
  SWARMFIT_MATH void choose_sizes(const Array<Uint32, kQuad>& words, float reach) {
    const float size = uniform(remix(words[3], 0));
    reach_ = static_cast<Real>(reach) * (1 + (2 * Real(size) - 1) * kSpreadOfKicks);
    first_ = pick(remix(words[3], 1), dimensions_);
    const float longest_run = 1 + static_cast<float>(dimensions_) / 2;
    count_ = hop_ == kBorrow ? static_cast<int>(exponential(size * logarithm(longest_run)))
                             : 1 + static_cast<int>(size * size * size * kMostRedrawn);
    const bool is_run = hop_ == kBorrow || (words[3] & 2U) == 0;
    scattered_ = is_run ? 0 : remix(words[3], 2) | 1U;
  }

  SWARMFIT_MATH static int neighbour_of(const MinimaRules& rules, int number, Uint32 word) {
    const int first = number / rules.island * rules.island;
    const int size =
        rules.particles - first < rules.island ? rules.particles - first : rules.island;
    const int way = pick(word, 2 * kNeighboursOnASide) - kNeighboursOnASide;
    return first + (number - first + kNeighboursOnASide * size + (way < 0 ? way : way + 1)) % size;
  }

  // A run of coordinates, which may wrap around, or else scattered ones.
  [[nodiscard]] SWARMFIT_MATH bool is_chosen(int d) const {
    if (scattered_ == 0) return (d < first_ ? d + dimensions_ : d) - first_ < count_;
    bool found = false;
    SWARMFIT_UNROLL
    for (int k = 0; k < kMostRedrawn; ++k) {
      found = found || (k < count_ && d == pick(remix(scattered_, k), dimensions_));
    }
    return found;
  }

  int dimensions_;
  int hop_ = 0;
  Uint32 word_;
  const double* neighbour_ = nullptr;
  Real reach_;
  int first_;
  int count_;
  Uint32 scattered_;  // the word that picks scattered coordinates, or 0 for a run
};

}  // namespace swarmfit::inline methods
