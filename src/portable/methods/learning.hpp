// The rules under which a particle learns from more than its own best and one guide.
#pragma once

#include "portable/methods/motion.hpp"
#include "portable/methods/topology.hpp"

namespace swarmfit::inline methods {

// One particle in one iteration. `best_of(p)` is particle p's best in the dimension being moved.
template <class Real>
class Learner {
 public:
  SWARMFIT_MATH Learner(const Society& society, const Motion<Real>& motion, int particle,
                        int leader, const Real* best_costs)
      : motion_(motion),
        inertia_(motion.inertia(society.iteration)),
        neighbours_(society, particle),
        best_costs_(best_costs),
        particle_(particle),
        particles_(society.particles) {
    if (motion.rule == Rule::comprehensive) {
      const auto term =
          static_cast<Uint32>(society.iteration + particle % kExemplarsStay) / kExemplarsStay;
      lessons_ = draw(society.stream, static_cast<Uint32>(particle), kRuleQuad, term)[0];
      partner_ = neighbours_.guide(best_costs, leader);
      // From a twentieth for the first particle to a half for the last.
      const double place = static_cast<double>(particle) / particles_;
      curiosity_ = static_cast<Uint32>(0x1p32 * (0.05 + 0.45 * exponential(10 * (place - 1))));
    } else if (motion.rule == Rule::competitive) {
      // Mirroring the ring about a random point pairs everyone off.
      const Uint32 word = draw(society.stream, 0U, kRuleQuad, round_of(society.iteration))[0];
      partner_ = pick(word, particles_) - particle;
      if (partner_ < 0) partner_ += particles_;
    }
  }

  template <class BestOf>
  [[nodiscard]] SWARMFIT_MATH Coordinate<Real> move(Boundary boundary,
                                                    const Interval<Real>& interval,
                                                    Coordinate<Real> now, int dimension,
                                                    Uint32 word, const BestOf& best_of) const {
    if (motion_.rule == Rule::fully_informed) {
      return travel(boundary, interval, now.position, fully_informed(now, word, best_of));
    }
    if (motion_.rule == Rule::comprehensive) {
      return swarmfit::move<Real>(motion_, inertia_, boundary, interval, now,
                                  best_of(exemplar(dimension)), best_of(partner_), word);
    }
    if (!beats(candidate(partner_), candidate(particle_))) return now;
    return travel(boundary, interval, now.position, after_losing(now, word, best_of));
  }

 private:
  static constexpr int kExemplarsStay = 7;
  static constexpr Real kUnit = 0x1p-16;

  [[nodiscard]] SWARMFIT_MATH Candidate<Real> candidate(int p) const { return {best_costs_[p], p}; }

  // Mendes, Kennedy and Neves, 2004: every neighbour pulls, with a random weight of its own.
  template <class BestOf>
  [[nodiscard]] SWARMFIT_MATH Real fully_informed(Coordinate<Real> now, Uint32 word,
                                                  const BestOf& best_of) const {
    const Real share = (motion_.cognitive + motion_.social) * kUnit / Real(neighbours_.size());
    Real velocity = inertia_ * now.velocity;
    for (int k = 0; k < neighbours_.size(); ++k) {
      velocity += times_half<1>(remix(word, k), share) * (best_of(neighbours_[k]) - now.position);
    }
    return velocity;
  }

  // Liang, Qin, Suganthan and Baskar, 2006: some dimensions learn from the better of two random
  // particles, each from another pair, for some iterations on end.
  [[nodiscard]] SWARMFIT_MATH int exemplar(int dimension) const {
    const Uint32 word = remix(lessons_, dimension);
    if (word >= curiosity_) return particle_;
    return better(candidate(pick(remix(word, 0), particles_)),
                  candidate(pick(remix(word, 1), particles_)))
        .particle;
  }

  // Cheng and Jin, 2015: the loser of a pair follows the winner and its neighbours' centre. Such a
  // swarm `forgets`, so its bests are its positions.
  template <class BestOf>
  [[nodiscard]] SWARMFIT_MATH Real after_losing(Coordinate<Real> now, Uint32 word,
                                                const BestOf& best_of) const {
    Real to_centre = 0;
    for (int k = 1; motion_.social != 0 && k < neighbours_.size(); ++k) {
      to_centre += best_of(neighbours_[k]) - now.position;
    }
    return times_half<1>(word, inertia_ * kUnit) * now.velocity +
           times_half<0>(word, motion_.cognitive * kUnit) * (best_of(partner_) - now.position) +
           times_half<1>(remix(word, 0), motion_.social * kUnit) * to_centre /
               Real(neighbours_.size());
  }

  Motion<Real> motion_;
  Real inertia_;
  Neighbourhood neighbours_;
  const Real* best_costs_;
  int particle_;
  int particles_;
  int partner_ = 0;  // its guide, or its rival
  Uint32 lessons_ = 0;
  Uint32 curiosity_ = 0;  // words below it send a dimension to learn from others
};

}  // namespace swarmfit::inline methods
