// The algorithm as a textbook prints it. Every other back end is tested against this one.
#pragma once

#include <cstddef>
#include <vector>

#include "swarmfit/core/plan.hpp"
#include "swarmfit/math/motion.hpp"
#include "swarmfit/math/objective.hpp"
#include "swarmfit/math/random.hpp"
#include "swarmfit/math/ranking.hpp"

namespace swarmfit::reference {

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

  [[nodiscard]] const std::vector<Particle<Real>>& particles() const { return particles_; }
  [[nodiscard]] const std::vector<Real>& best_costs() const { return best_costs_; }

  // Both this and `iterate` return the leader.
  Candidate<Real> start(const Stream& stream, const Real* row) {
    particles_.clear();
    best_costs_.clear();
    for (int p = 0; p < plan_->particles && (p == 0 || !plan_->interrupted()); ++p) {
      particles_.push_back(scattered(stream, p));
      best_costs_.push_back(infinity<Real>());
      remember(p, row);
    }
    return find_leader();
  }

  // All particles move before any is evaluated, so all are guided by the same, earlier bests.
  Candidate<Real> iterate(const Stream& stream, const Real* row, int iteration, int leader) {
    for (int p = 0; p < size() && !plan_->interrupted(); ++p) {
      const bool ring = plan_->topology == Topology::ring;
      fly(stream, iteration, p, ring ? ring_guide(best_costs_.data(), p, size()) : leader);
    }
    for (int p = 0; p < size() && !plan_->interrupted(); ++p) remember(p, row);
    return find_leader();
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(particles_.size()); }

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

  void fly(const Stream& stream, int iteration, Uint32 p, int guide) {
    Particle<Real>& particle = particles_[p];
    const std::vector<Real>& guide_best = particles_[guide].best;
    const Motion<Real> motion = rules_->motion;
    const Real inertia = motion.inertia(iteration);
    Array<Uint32, kQuad> words{};
    for (int d = 0; d < dimensions_; ++d) {
      if (d % kQuad == 0) words = draw(stream, p, d / kQuad, round_of(iteration));
      const auto next = move<Real>(motion, inertia, plan_->boundary, rules_->intervals[d],
                                   {particle.position[d], particle.velocity[d]}, particle.best[d],
                                   guide_best[d], words[d % kQuad]);
      particle.position[d] = next.position;
      particle.velocity[d] = next.velocity;
    }
  }

  void remember(int p, const Real* row) {
    Particle<Real>& particle = particles_[p];
    const Real cost =
        cost_(plan_->problem, rules_->constants.data(), row, particle.position.data());
    if (improves(cost, best_costs_[p])) {
      best_costs_[p] = cost;
      particle.best = particle.position;
    }
  }

  [[nodiscard]] Candidate<Real> find_leader() const {
    auto leader = Candidate<Real>::none();
    for (int p = 0; p < size(); ++p) leader = better(leader, {best_costs_[p], p});
    return leader;
  }

  const Plan* plan_;
  const Rules<Real>* rules_;
  Cost cost_;
  int dimensions_;
  std::vector<Particle<Real>> particles_;
  std::vector<Real> best_costs_;
};

}  // namespace swarmfit::reference
