// The swarm's iteration, a tile at a time.
#pragma once

#include <cstddef>

#include "swarmfit/simd/kernels.hpp"
#include "swarmfit/simd/pack.hpp"
#include "swarmfit/simd/words.hpp"

namespace swarmfit::simd::SWARMFIT_ISA {

template <class Real>
class Tile {
 public:
  using P = Pack<Real>;
  static constexpr int kLanes = P::kLanes;

  SWARMFIT_MATH Tile(const SwarmView<Real>& swarm, int index)
      : swarm_(swarm), first_(index * kLanes), data_(start_of(index)) {}

  // To an objective, a tile is its positions.
  SWARMFIT_MATH P operator[](int d) const { return P::load(at(d, kPosition)); }

  SWARMFIT_MATH void scatter() const {
    const auto particles = Words<Real>::counting_from(first_);
    for (int quad = 0; quad < quads_in(dimensions()); ++quad) {
      const auto places = draw(swarm_.stream, particles, quad, kPositionRound);
      const auto speeds = draw(swarm_.stream, particles, quad, kVelocityRound);
      for_quad(quad, [&](int d, int i) {
        const Coordinate<P> start = swarmfit::scatter<P>(swarm_.intervals[d], places[i], speeds[i]);
        put(d, start);
        start.position.store(at(d, kBest));
      });
    }
    P(infinity<Real>()).store(swarm_.best_costs + first_);
  }

  // `guide(d)` is what pulls the particles in dimension d.
  template <Boundary kBoundary, class Guide>
  SWARMFIT_MATH void fly(int iteration, const Guide& guide) const {
    const Motion<Real> motion = swarm_.motion;
    const Real inertia = motion.inertia(iteration);
    const auto particles = Words<Real>::counting_from(first_);
    for (int quad = 0; quad < quads_in(dimensions()); ++quad) {
      const auto words = draw(swarm_.stream, particles, quad, round_of(iteration));
      for_quad(quad, [&](int d, int i) {
        put(d, move<P>(motion, inertia, kBoundary, swarm_.intervals[d],
                       {(*this)[d], P::load(at(d, kVelocity))}, P::load(at(d, kBest)), guide(d),
                       words[i]));
      });
    }
  }

  [[nodiscard]] SWARMFIT_MATH auto ring_guides() const {
    Array<const Real*, kLanes> bests{};
    for (int lane = 0; lane < kLanes; ++lane) {
      const int particle = first_ + lane < swarm_.particles ? first_ + lane : 0;
      const int guide = ring_guide(swarm_.best_costs, particle, swarm_.particles);
      bests[lane] = start_of(guide / kLanes) + kBest * kLanes + guide % kLanes;
    }
    return [bests](int d) {
      typename P::Vector gathered{};
      for (int lane = 0; lane < kLanes; ++lane) gathered[lane] = bests[lane][d * kFields * kLanes];
      return P(gathered);
    };
  }

  // Keeps the positions that improved, and lets them challenge `champion`.
  SWARMFIT_MATH void remember(P cost, Candidate<Real>& champion) const {
    const P known = P::load(swarm_.best_costs + first_);
    const auto improved =
        improves(cost, known) & (P::lane_numbers() < Real(swarm_.particles - first_));
    if (!any(improved)) return;

    const P best = select(improved, cost, known);
    best.store(swarm_.best_costs + first_);
    for (int d = 0; d < dimensions(); ++d) {
      select(improved, (*this)[d], P::load(at(d, kBest))).store(at(d, kBest));
    }
    if (!any(improved & ~(champion.cost < best))) return;
    for (int lane = 0; lane < kLanes; ++lane) {
      champion = better(champion, {swarm_.best_costs[first_ + lane], first_ + lane});
    }
  }

 private:
  [[nodiscard]] SWARMFIT_MATH int dimensions() const { return swarm_.form.dimensions; }

  [[nodiscard]] SWARMFIT_MATH Real* start_of(int tile) const {
    return swarm_.tiles + static_cast<std::size_t>(tile) * dimensions() * kFields * kLanes;
  }

  [[nodiscard]] SWARMFIT_MATH Real* at(std::ptrdiff_t d, Field field) const {
    return data_ + (d * kFields + field) * kLanes;
  }

  SWARMFIT_MATH void put(int d, const Coordinate<P>& coordinate) const {
    coordinate.position.store(at(d, kPosition));
    coordinate.velocity.store(at(d, kVelocity));
  }

  template <class F>
  SWARMFIT_MATH void for_quad(int quad, const F& f) const {
#pragma GCC unroll 4
    for (int i = 0; i < kQuad; ++i) {
      if (quad * kQuad + i < dimensions()) f(quad * kQuad + i, i);
    }
  }

  const SwarmView<Real>& swarm_;
  int first_;
  Real* data_;
};

template <class Real, Boundary kBoundary>
__attribute__((flatten, noinline)) void fly(const SwarmView<Real>& swarm, int index,
                                            int iteration) {
  const Tile<Real> tile(swarm, index);
  if (swarm.topology == Topology::ring) {
    tile.template fly<kBoundary>(iteration, tile.ring_guides());
  } else {
    tile.template fly<kBoundary>(iteration, [&](int d) { return Pack<Real>(swarm.leader[d]); });
  }
}

template <class Real, class Objective>
struct Search {
  using View = SwarmView<Real>;

  SWARMFIT_MATH static Pack<Real> cost(const View& swarm, const Tile<Real>& tile) {
    return evaluate<Objective>(swarm.form, swarm.constants, swarm.row, tile);
  }

  __attribute__((flatten)) static Candidate<Real> start(const View& swarm, Tiles tiles) {
    Candidate<Real> champion{infinity<Real>(), tiles.first * Tile<Real>::kLanes};
    for (int index = tiles.first; index < tiles.last; ++index) {
      const Tile<Real> tile(swarm, index);
      tile.scatter();
      tile.remember(cost(swarm, tile), champion);
    }
    return champion;
  }

  static Candidate<Real> step(const View& swarm, Tiles tiles, int iteration,
                              Candidate<Real> champion) {
    for (int index = tiles.first; index < tiles.last; ++index) {
      if (swarm.boundary == Boundary::clamp) {
        fly<Real, Boundary::clamp>(swarm, index, iteration);
      } else {
        fly<Real, Boundary::reflect>(swarm, index, iteration);
      }
      const Tile<Real> tile(swarm, index);
      const Pack<Real> costs = cost(swarm, tile);
      if (swarm.topology == Topology::ring) {
        costs.store(swarm.costs + index * Tile<Real>::kLanes);
      } else {
        tile.remember(costs, champion);
      }
    }
    return champion;
  }
};

template <class Real>
Candidate<Real> remember(const SwarmView<Real>& swarm, Tiles tiles, Candidate<Real> champion) {
  for (int index = tiles.first; index < tiles.last; ++index) {
    const auto costs = Pack<Real>::load(swarm.costs + index * Tile<Real>::kLanes);
    Tile<Real>(swarm, index).remember(costs, champion);
  }
  return champion;
}

}  // namespace swarmfit::simd::SWARMFIT_ISA
