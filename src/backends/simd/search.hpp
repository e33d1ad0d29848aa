// A particle swarm's iteration with a particle in each SIMD lane. It matches
// methods/particle_swarm.hpp, a tile of particles at a time.
#pragma once

#include <cstddef>
#include <type_traits>

#include "backends/simd/elementary.hpp"
#include "backends/simd/formula_kernels.hpp"
#include "backends/simd/kernels.hpp"
#include "backends/simd/pack.hpp"
#include "backends/simd/words.hpp"
#include "portable/methods/learning.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

template <class Real>
class Tile {
 public:
  using P = Pack<Real>;
  static constexpr int kLanes = P::kLanes;

  SWARMFIT_MATH Tile(const SwarmView<Real>& swarm, int index)
      : swarm_(swarm), first_(index * kLanes), data_(start_of(index)) {}

  // To an objective, a tile is its positions.
  SWARMFIT_MATH P operator[](int d) const { return P::load(at(d, kPosition)); }

  [[nodiscard]] SWARMFIT_MATH PackOfPoints<Real> points() const {
    return {at(0, kPosition), kFields * kLanes, swarm_.constants, swarm_.row};
  }

  SWARMFIT_MATH void scatter() const {
    const auto particles = Words<Real>::counting_from(first_);
    for (int quad = 0; quad < quads_in(dimensions()); ++quad) {
      const auto places = draw(swarm_.stream, particles, quad, kPositionRound);
      const auto speeds = draw(swarm_.stream, particles, quad, kVelocityRound);
      for (int i = 0, d = quad * kQuad; i < kQuad && d < dimensions(); ++i, ++d) {
        const Coordinate<P> start = swarmfit::scatter<P>(swarm_.intervals[d], places[i], speeds[i]);
        put(d, start);
        start.position.store(at(d, kBest));
      }
    }
    P(infinity<Real>()).store(swarm_.best_costs + first_);
  }

  // `guide(d)` is what pulls the particles in dimension d.
  template <Boundary kBoundary, class W = Words<Real>, class Guide>
  SWARMFIT_MATH void follow(int iteration, const Guide& guide) const {
    const Motion<Real> motion = swarm_.motion;
    const Real inertia = motion.inertia(iteration);
    const W particles = W::counting_from(first_);
    // Drawing first and moving afterwards gives two simple loops, whose passes the processor can
    // overlap.
    constexpr int kAhead = 32;
    Array<Drawn<Real>, kAhead> words;
    for (int first = 0; first < dimensions(); first += kAhead) {
      const int count = dimensions() - first < kAhead ? dimensions() - first : kAhead;
      for (int i = 0; i < count; i += kQuad) {
        const auto block = draw(swarm_.stream, particles, (first + i) / kQuad, round_of(iteration));
        for (int k = 0; k < kQuad; ++k) words[i + k] = Drawn<Real>(block[k]);
        // Fetch a large swarm from memory while the draws keep the processor busy.
        const auto* quad = reinterpret_cast<const char*>(at(first + i, kPosition));
        for (int byte = 0; byte < kQuad * kFields * kVectorBytes; byte += 64)
          __builtin_prefetch(quad + byte);
      }
#pragma GCC unroll 1
      for (int d = first; d < first + count; ++d) {
        put(d, move<P>(motion, inertia, kBoundary, swarm_.intervals[d],
                       {(*this)[d], P::load(at(d, kVelocity))}, P::load(at(d, kBest)), guide(d),
                       words[d - first]));
      }
    }
  }

  [[nodiscard]] SWARMFIT_MATH auto local_guides(int iteration) const {
    Array<const Real*, kLanes> bests{};
    for (int lane = 0; lane < kLanes; ++lane) {
      const int particle = first_ + lane < swarm_.particles ? first_ + lane : 0;
      const int guide = Neighbourhood(step_of(iteration), particle).guide(swarm_.best_costs, 0);
      bests[lane] = start_of(guide / kLanes) + kBest * kLanes + guide % kLanes;
    }
    return [bests](int d) {
      typename P::Vector gathered{};
      for (int lane = 0; lane < kLanes; ++lane) gathered[lane] = bests[lane][d * kFields * kLanes];
      return P(gathered);
    };
  }

  // Each lane has other particles to read in each dimension, so they go one by one.
  SWARMFIT_MATH void learn(int iteration, int leader) const {
    const SwarmStep all = step_of(iteration);
    for (int lane = 0; lane < kLanes && first_ + lane < swarm_.particles; ++lane) {
      const Learner<Real> learner(all, swarm_.motion, first_ + lane, leader, swarm_.best_costs);
      Array<Uint32, kQuad> words{};
      for (int d = 0; d < dimensions(); ++d) {
        if (d % kQuad == 0)
          words = draw<Uint32>(all.stream, first_ + lane, d / kQuad, round_of(iteration));
        const auto best_of = [&](unsigned other) {
          return start_of(
              static_cast<int>(other / kLanes))[(d * kFields + kBest) * kLanes + other % kLanes];
        };
        Real& position = at(d, kPosition)[lane];
        Real& velocity = at(d, kVelocity)[lane];
        const Coordinate<Real> next =
            learner.move(swarm_.boundary, swarm_.intervals[d], {position, velocity}, d,
                         words[d % kQuad], best_of);
        position = next.position;
        velocity = next.velocity;
      }
    }
  }

  SWARMFIT_MATH void forget() const {
    for (int d = 0; d < dimensions(); ++d) (*this)[d].store(at(d, kBest));
    P(infinity<Real>()).store(swarm_.best_costs + first_);
  }

  // Keeps the positions that improved, and updates `leading` with the best of them.
  SWARMFIT_MATH void remember(P cost, Candidate<Real>& leading) const {
    const P known = P::load(swarm_.best_costs + first_);
    cost = select(P::lane_numbers() < Real(swarm_.particles - first_), cost, known);
    const unsigned gains = lanes_below(cost, known);
    if (gains == 0) return;

    const auto improved = improves(cost, known);
    select(improved, cost, known).store(swarm_.best_costs + first_);
    for (int d = 0; d < dimensions(); ++d) {
      select(improved, (*this)[d], P::load(at(d, kBest))).store(at(d, kBest));
    }
    for (unsigned lanes = gains & ~lanes_below(P(leading.cost), cost); lanes != 0;
         lanes &= lanes - 1) {
      const int particle = first_ + __builtin_ctz(lanes);
      leading = better(leading, {swarm_.best_costs[particle], particle});
    }
  }

 private:
  [[nodiscard]] SWARMFIT_MATH int dimensions() const { return swarm_.form.dimensions; }

  [[nodiscard]] SWARMFIT_MATH SwarmStep step_of(int iteration) const {
    return {swarm_.topology, swarm_.particles, swarm_.stream, iteration};
  }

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

  const SwarmView<Real>& swarm_;
  int first_;
  Real* data_;
};

template <class Real, Boundary kBoundary>
__attribute__((flatten, noinline)) void follow(const SwarmView<Real>& shared, int index,
                                               int iteration) {
  // A local copy: the compiler then knows that no store to a tile changes it.
  const SwarmView<Real> swarm = shared;
  const Tile<Real> tile(swarm, index);
  const auto leader = [&](int d) { return Pack<Real>(swarm.leader[d]); };
  if (swarm.topology != Topology::global) {
    tile.template follow<kBoundary>(iteration, tile.local_guides(iteration));
  } else if (Pack<Real>::kFloat32 &&
             swarm.particles - index * Tile<Real>::kLanes <= kWordsPerPart) {
    tile.template follow<kBoundary, Words<Real, 1>>(iteration, leader);
  } else {
    tile.template follow<kBoundary>(iteration, leader);
  }
}

template <class Real>
__attribute__((flatten, noinline)) void learn(const SwarmView<Real>& shared, int index,
                                              int iteration, int leader) {
  const SwarmView<Real> swarm = shared;
  Tile<Real>(swarm, index).learn(iteration, leader);
}

template <class Real>
Candidate<Real> remember(const SwarmView<Real>& swarm, Tiles tiles, Candidate<Real> leading) {
  for (int index = tiles.first; index < tiles.last; ++index) {
    const auto costs = Pack<Real>::load(swarm.costs + index * Tile<Real>::kLanes);
    if (swarm.motion.forgets()) Tile<Real>(swarm, index).forget();
    Tile<Real>(swarm, index).remember(costs, leading);
  }
  return leading;
}

template <class Real>
SWARMFIT_MATH void move_tiles(const SwarmView<Real>& swarm, Tiles tiles, int iteration,
                              int leader) {
  for (int index = tiles.first; index < tiles.last; ++index) {
    if (!swarm.motion.has_one_guide()) {
      learn(swarm, index, iteration, leader);
    } else if (swarm.boundary == Boundary::wrap) {
      follow<Real, Boundary::wrap>(swarm, index, iteration);
    } else if (swarm.boundary == Boundary::clamp) {
      follow<Real, Boundary::clamp>(swarm, index, iteration);
    } else {
      follow<Real, Boundary::reflect>(swarm, index, iteration);
    }
  }
}

template <class Real, class CostFunction>
struct Evaluated {
  using View = SwarmView<Real>;

  SWARMFIT_MATH static Pack<Real> cost(const View& swarm, const Tile<Real>& tile) {
    if constexpr (std::is_same_v<CostFunction, formula::Code>) {
      Array<Real, Tile<Real>::kLanes> costs{};
      formula_costs(*swarm.code, tile.points(), costs.items);
      return Pack<Real>::load(costs.items);
    } else {
      return evaluate<CostFunction>(swarm.form, swarm.constants, swarm.row, tile);
    }
  }

  __attribute__((flatten)) static Candidate<Real> start(const View& swarm, Tiles tiles) {
    Candidate<Real> leading{infinity<Real>(), tiles.first * Tile<Real>::kLanes};
    for (int index = tiles.first; index < tiles.last; ++index) {
      const Tile<Real> tile(swarm, index);
      tile.scatter();
      tile.remember(cost(swarm, tile), leading);
    }
    return leading;
  }

  // `remember` has branches that cannot be predicted. Putting it off for a few tiles lets the
  // processor overlap their long chains of arithmetic.
  static Candidate<Real> step(const View& swarm, Tiles tiles, int iteration, int leader,
                              Candidate<Real> leading) {
    constexpr int kTogether = 3;
    for (int first = tiles.first; first < tiles.last; first += kTogether) {
      const Tiles group{first, tiles.last - first < kTogether ? tiles.last : first + kTogether};
      move_tiles(swarm, group, iteration, leader);
      for (int index = group.first; index < group.last; ++index) {
        cost(swarm, Tile<Real>(swarm, index)).store(swarm.costs + index * Tile<Real>::kLanes);
      }
      if (swarm.reads_only_leader()) leading = remember(swarm, group, leading);
    }
    return leading;
  }
};

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
