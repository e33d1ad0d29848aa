// Neighbourhood topologies: the particles whose bests a particle can see. Kennedy and Mendes (2002)
// compare the global, ring and von Neumann ones.
#pragma once

#include "portable/methods/choices.hpp"
#include "portable/methods/ranking.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::inline methods {

// One swarm in one iteration.
struct SwarmStep {
  Topology topology;
  int particles;
  Stream stream;
  int iteration;
};

// The particle itself comes first. In a tiny swarm a member may be listed twice.
class Neighbourhood {
 public:
  SWARMFIT_MATH Neighbourhood(const SwarmStep& swarm, int particle)
      : particle_(particle), particles_(swarm.particles), size_(particles_) {
    switch (swarm.topology) {
      case Topology::global:
        everyone_ = true;
        break;
      case Topology::ring:
        size_ = 3;
        steps_ = {1, particles_ - 1, 0, 0};
        break;
      case Topology::von_neumann: {
        // A grid on a torus. Its rows are pieces of the ring, so any number of particles fills it.
        const auto width = static_cast<int>(square_root(static_cast<double>(particles_)));
        size_ = 5;
        steps_ = {1, particles_ - 1, width, particles_ - width};
        break;
      }
      case Topology::random: {
        const auto words = draw(swarm.stream, static_cast<Uint32>(particle), kInformantsQuad,
                                static_cast<Uint32>(swarm.iteration / kInformantsStay));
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

  // The member whose best cost is lowest. In the global topology that is the leader, which is
  // known.
  template <class Real>
  SWARMFIT_MATH int guide(const Real* best_costs, int leader) const {
    if (everyone_) return leader;
    Candidate<Real> best{best_costs[particle_], particle_};
    for (int k = 1; k < size_; ++k) best = better(best, {best_costs[(*this)[k]], (*this)[k]});
    return best.particle;
  }

 private:
  // Iterations between changes of the random informants. Changing them in every iteration would
  // spread a good point as fast as the global topology does.
  static constexpr int kInformantsStay = 20;

  int particle_;
  int particles_;
  int size_;
  bool everyone_ = false;
  Array<int, 4> steps_{};  // how far ahead each neighbour is on the ring
};

}  // namespace swarmfit::inline methods
