// Whom a particle listens to.
#pragma once

#include "portable/methods/choices.hpp"
#include "portable/methods/ranking.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::inline methods {

// One swarm in one iteration.
struct Society {
  Topology topology;
  int particles;
  Stream stream;
  int iteration;
};

// The particle itself comes first. In a tiny swarm a member may be listed twice.
class Neighbourhood {
 public:
  SWARMFIT_MATH Neighbourhood(const Society& society, int particle)
      : particle_(particle), particles_(society.particles), size_(particles_) {
    switch (society.topology) {
      case Topology::global:
        everyone_ = true;
        break;
      case Topology::ring:
        size_ = 3;
        steps_ = {1, particles_ - 1, 0, 0};
        break;
      case Topology::von_neumann: {
        // A torus, wound from the ring so that any number of particles fills it.
        const auto width = static_cast<int>(square_root(static_cast<double>(particles_)));
        size_ = 5;
        steps_ = {1, particles_ - 1, width, particles_ - width};
        break;
      }
      case Topology::random: {
        const auto words = draw(society.stream, static_cast<Uint32>(particle), kInformantsQuad,
                                static_cast<Uint32>(society.iteration / kInformantsStay));
        size_ = 4;
        steps_ = {pick(words[0], particles_), pick(words[1], particles_),
                  pick(words[2], particles_), 0};
      }
    }
  }

  [[nodiscard]] SWARMFIT_MATH int size() const { return size_; }

  SWARMFIT_MATH int operator[](int k) const {
    if (k == 0) return particle_;
    const int step = everyone_ ? k : steps_[k - 1];
    return step < particles_ - particle_ ? particle_ + step : step - (particles_ - particle_);
  }

  // The member with the best best. For the whole swarm that is the leader, which is known.
  template <class Real>
  SWARMFIT_MATH int guide(const Real* best_costs, int leader) const {
    if (everyone_) return leader;
    Candidate<Real> best{best_costs[particle_], particle_};
    for (int k = 1; k < size_; ++k) best = better(best, {best_costs[(*this)[k]], (*this)[k]});
    return best.particle;
  }

 private:
  // Informants that changed every iteration would spread news as fast as the global topology.
  static constexpr int kInformantsStay = 20;

  int particle_;
  int particles_;
  int size_;
  bool everyone_ = false;
  Array<int, 4> steps_{};  // around the ring
};

}  // namespace swarmfit::inline methods
