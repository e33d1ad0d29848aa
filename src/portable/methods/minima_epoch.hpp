// One epoch of a swarm of minima, for the particles of one team. It is a flat loop: wherever a
// local search has ended, the particle compares and proposes, and then all take a step. A team
// has `kParticles` of them, in the lanes of its numbers: see local_search.hpp.
#pragma once

#include "portable/methods/hopping.hpp"
#include "portable/methods/local_search.hpp"

namespace swarmfit::inline methods {

template <class Team>
class MinimaEpoch {
  using Real = RealOf<typename Team::Number>;

 public:
  // It takes the particles from `first` on, of those that there are. `next` must not be `last`.
  SWARMFIT_MATH MinimaEpoch(Team& team, const MinimaRules& rules, Population last, Population next,
                            int first)
      : team_(team),
        rules_(rules),
        last_(last),
        next_(next),
        first_(first),
        search_(team, kResolution<Real>, rules.longest_descent) {}

  SWARMFIT_MATH void run() {
    for (int lane = 0; lane < Team::kParticles && first_ + lane < rules_.particles; ++lane) {
      load(lane);
    }
    for (int i = 0; i < rules_.evaluations; ++i) {
      search_.each_ended([&](int lane) {
        compare(lane);
        propose(lane);
      });
      search_.step();
    }
    search_.each_in_use([&](int lane) { store(lane); });
  }

 private:
  static constexpr Real kSameBasin = 5;  // times the least gain
  static constexpr Real kShareThatComesBack = 0.2F;
  static constexpr Real kLeastReach = 0.003F;
  static constexpr Real kMostReach = 0.5F;

  SWARMFIT_MATH void compare(int lane) {
    Particle& particle = particles_[lane];
    const Real cost = search_.cost(lane);
    const auto rival = static_cast<Real>(particle.cost);
    const Real noise = kLeastGain * kResolution<Real> * magnitude(cost);
    const bool has_gained = cost + noise < rival;
    particle.stale = has_gained ? 0 : particle.stale + 1;
    SWARMFIT_UNROLL
    for (int k = 0; k < kHops; ++k) {
      particle.wins[k] += k == particle.hop && has_gained ? 1 : 0;
      particle.evaluations[k] += k == particle.hop ? search_.steps(lane) : 0;
    }
    // A kick should just leave the basin. So the reach grows when the descent comes back to it.
    if (particle.hop == kKick) {
      const Real is_back = magnitude(cost - rival) <= kSameBasin * noise ? 1 : 0;
      const Real growth = 1 + rules_.reach_rate * (is_back - kShareThatComesBack);
      particle.reach = static_cast<float>(clamp(particle.reach * growth, kLeastReach, kMostReach));
    }
    // Taking an equal cost lets it wander over a plateau.
    if (!(cost <= rival)) return;
    particle.cost = cost;
    search_.write_point(lane, vectors_of(next_, lane));
  }

  SWARMFIT_MATH void propose(int lane) {
    Particle& particle = particles_[lane];
    const Proposal<Real> proposal(rules_, team_.form(), last_, first_ + lane, particle);
    const double* minimum = vectors_of(next_, lane);
    search_.begin(lane, static_cast<Real>(particle.cost), [&](int d) {
      return proposal.coordinate(d, static_cast<Real>(minimum[d]), team_.axis(d).period);
    });
    ++particle.hops;
    particle.hop = proposal.hop();
  }

  SWARMFIT_MATH void load(int lane) {
    const int n = team_.form().dimensions;
    const Particle& particle = particles_[lane] = last_.particles[first_ + lane];
    const double* from = vectors_of(last_, lane);
    double* to = vectors_of(next_, lane);
    team_.share(n, [&](int d) { to[d] = from[d]; });
    search_.resume(lane, static_cast<Real>(particle.cost), particle.descent, from + n);
  }

  SWARMFIT_MATH void store(int lane) {
    Particle& particle = particles_[lane];
    particle.descent = search_.pause(lane, vectors_of(next_, lane) + team_.form().dimensions);
    if (team_.is_writer()) next_.particles[first_ + lane] = particle;
  }

  [[nodiscard]] SWARMFIT_MATH double* vectors_of(const Population& population, int lane) const {
    return population.vectors + static_cast<long long>(first_ + lane) * team_.form().vectors_size();
  }

  Team& team_;
  const MinimaRules& rules_;
  Population last_;
  Population next_;
  int first_;
  LocalSearch<Team> search_;
  Array<Particle, Team::kParticles> particles_;
};

}  // namespace swarmfit::inline methods
