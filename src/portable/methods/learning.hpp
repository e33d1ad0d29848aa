// The variants of the particle swarm in which a particle learns from more than its own best and one
// guide: fully informed, comprehensive learning and competitive.
#pragma once

#include "portable/methods/motion.hpp"
#include "portable/methods/topology.hpp"

namespace swarmfit::inline methods {

// One particle in one iteration. `best_of(p)` is particle p's best in the dimension being moved.
template <class Real>
class Learner {
 public:
  SWARMFIT_MATH Learner(const SwarmStep& step, const Motion<Real>& motion, int particle, int leader,
                        const Real* best_costs)
      : motion_(motion),
        inertia_(motion.inertia(step.iteration)),
        neighbours_(step, particle),
        best_costs_(best_costs),
        particle_(particle),
        particles_(step.particles) {
    if (motion.rule == Rule::comprehensive) {
      const auto term =
          static_cast<Uint32>(step.iteration + particle % kRefreshingGap) / kRefreshingGap;
      exemplar_word_ = draw(step.stream, static_cast<Uint32>(particle), kRuleQuad, term)[0];
      partner_ = neighbours_.guide(best_costs, leader);
      // The paper's learning probability: from 0.05 for the first particle to 0.5 for the last.
      const double place = static_cast<double>(particle) / particles_;
      learning_probability_ =
          static_cast<Uint32>(0x1p32 * (0.05 + 0.45 * exponential(10 * (place - 1))));
    } else if (motion.rule == Rule::competitive) {
      // Reflecting the ring about a random point gives each particle one rival.
      const Uint32 word = draw(step.stream, 0U, kRuleQuad, round_of(step.iteration))[0];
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
  static constexpr int kRefreshingGap = 7;  // iterations between new exemplars
  static constexpr Real kUnit = 0x1p-16;    // scales half a word to [0, 1)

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

  // Liang, Qin, Suganthan and Baskar, 2006: a dimension follows either the particle's own best or
  // the better of two random particles. Each dimension draws its own pair.
  [[nodiscard]] SWARMFIT_MATH int exemplar(int dimension) const {
    const Uint32 word = remix(exemplar_word_, dimension);
    if (word >= learning_probability_) return particle_;
    return better(candidate(pick(remix(word, 0), particles_)),
                  candidate(pick(remix(word, 1), particles_)))
        .particle;
  }

  // Cheng and Jin, 2015: the loser of a pair moves toward the winner and toward the centre of its
  // neighbours. Such a swarm keeps no memory, so `best_of` gives positions.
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
  Uint32 exemplar_word_ = 0;
  Uint32 learning_probability_ = 0;  // as a share of 2^32
};

}  // namespace swarmfit::inline methods
