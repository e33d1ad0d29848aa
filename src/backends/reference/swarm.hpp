// The algorithm as a textbook prints it. Every other back end is tested against this one.
#pragma once

#include <cstddef>
#include <vector>

#include "portable/methods/learning.hpp"
#include "portable/methods/motion.hpp"
#include "portable/methods/ranking.hpp"
#include "portable/models/objective.hpp"
#include "portable/numeric/random.hpp"
#include "problem/plan.hpp"

namespace swarmfit::backends::reference {

template <class Real>
struct Particle {
  std::vector<Real> position;
  std::vector<Real> velocity;
  std::vector<Real> best;
};

// An interrupt ends a pass early; what the particles have found until then still counts.
template <class Real>
class Swarm {
 public:
  using Cost = Real (*)(const Problem&, const Real* constants, const Real* row, const Real* x);

  Swarm(const Plan& plan, const Rules<Real>& rules, Cost cost)
      : plan_(&plan), rules_(&rules), cost_(cost), dimensions_(plan.problem.form.dimensions) {}

  // Both this and `iterate` return the leader.
  Candidate<Real> start(const Stream& stream, const Real* row) {
    particles.clear();
    best_costs.clear();
    for (int p = 0; p < plan_->particles && (p == 0 || !plan_->interrupted()); ++p) {
      particles.push_back(scattered(stream, p));
      best_costs.push_back(infinity<Real>());
      if (!plan_->problem.black_box) remember(p, cost_of(p, row));
    }
    const std::vector<double> asked = ask_outside();
    for (int p = 0; p < std::ssize(asked); ++p) remember(p, static_cast<Real>(asked[p]));
    return find_leader();
  }

  // All particles move before any is evaluated, so all are guided by the same, earlier bests.
  Candidate<Real> iterate(const Stream& stream, const Real* row, int iteration, int leader) {
    const Society society{plan_->topology, size(), stream, iteration};
    for (int p = 0; p < size() && !plan_->interrupted(); ++p) {
      if (rules_->motion.has_one_guide()) {
        follow(society, p, Neighbourhood(society, p).guide(best_costs.data(), leader));
      } else {
        learn(society, p, {society, rules_->motion, p, leader, best_costs.data()});
      }
    }
    const std::vector<double> asked = ask_outside();
    for (int p = 0; p < size() && !plan_->interrupted(); ++p) {
      if (rules_->motion.forgets()) forget(p);
      remember(p, asked.empty() ? cost_of(p, row) : static_cast<Real>(asked[p]));
    }
    return find_leader();
  }

  std::vector<Particle<Real>> particles;
  std::vector<Real> best_costs;

 private:
  [[nodiscard]] int size() const { return static_cast<int>(particles.size()); }

  [[nodiscard]] Particle<Real> scattered(const Stream& stream, Uint32 p) const {
    Particle<Real> particle{std::vector<Real>(dimensions_), std::vector<Real>(dimensions_), {}};
    Array<Uint32, kQuad> places{};
    Array<Uint32, kQuad> speeds{};
    for (int d = 0; d < dimensions_; ++d) {
      if (d % kQuad == 0) {
        places = draw(stream, p, d / kQuad, kPositionRound);
        speeds = draw(stream, p, d / kQuad, kVelocityRound);
      }
      const auto start = scatter<Real>(rules_->intervals[d], places[d % kQuad], speeds[d % kQuad]);
      particle.position[d] = start.position;
      particle.velocity[d] = start.velocity;
    }
    particle.best = particle.position;
    return particle;
  }

  // `next(d, now, word)` moves one coordinate.
  template <class Next>
  void fly(const Society& society, Uint32 p, const Next& next) {
    Particle<Real>& particle = particles[p];
    Array<Uint32, kQuad> words{};
    for (int d = 0; d < dimensions_; ++d) {
      if (d % kQuad == 0) words = draw(society.stream, p, d / kQuad, round_of(society.iteration));
      const Coordinate<Real> moved =
          next(d, {particle.position[d], particle.velocity[d]}, words[d % kQuad]);
      particle.position[d] = moved.position;
      particle.velocity[d] = moved.velocity;
    }
  }

  void follow(const Society& society, int p, int guide) {
    const Motion<Real> motion = rules_->motion;
    const Real inertia = motion.inertia(society.iteration);
    const std::vector<Real>& own_best = particles[p].best;
    const std::vector<Real>& guide_best = particles[guide].best;
    fly(society, p, [&](int d, Coordinate<Real> now, Uint32 word) {
      return move<Real>(motion, inertia, plan_->boundary, rules_->intervals[d], now, own_best[d],
                        guide_best[d], word);
    });
  }

  void learn(const Society& society, int p, const Learner<Real>& learner) {
    fly(society, p, [&](int d, Coordinate<Real> now, Uint32 word) {
      return learner.move(plan_->boundary, rules_->intervals[d], now, d, word,
                          [&](int other) { return particles[other].best[d]; });
    });
  }

  void forget(int p) {
    particles[p].best = particles[p].position;
    best_costs[p] = infinity<Real>();
  }

  Real cost_of(int p, const Real* row) const {
    return cost_(plan_->problem, rules_->constants.data(), row, particles[p].position.data());
  }

  // An outside function, if there is one, gets the whole swarm in one call.
  [[nodiscard]] std::vector<double> ask_outside() const {
    if (!plan_->problem.black_box) return {};
    std::vector<double> points;
    for (const Particle<Real>& particle : particles) {
      points.insert(points.end(), particle.position.begin(), particle.position.end());
    }
    std::vector<double> costs(particles.size());
    plan_->problem.black_box(points, costs);
    return costs;
  }

  void remember(int p, Real cost) {
    Particle<Real>& particle = particles[p];
    if (improves(cost, best_costs[p])) {
      best_costs[p] = cost;
      particle.best = particle.position;
    }
  }

  [[nodiscard]] Candidate<Real> find_leader() const {
    auto leader = Candidate<Real>::none();
    for (int p = 0; p < size(); ++p) leader = better(leader, {best_costs[p], p});
    return leader;
  }

  const Plan* plan_;
  const Rules<Real>* rules_;
  Cost cost_;
  int dimensions_;
};

}  // namespace swarmfit::backends::reference
