#include "swarmfit/solve/coordinate_swarm.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "swarmfit/math/topology.hpp"

namespace swarmfit {
namespace {

// Two scatters, and then moves.
constexpr int kRounds = 8;
constexpr double kInertia = 0.5;
constexpr double kPull = 1.5;
constexpr double kFirstSpeed = 0.005;  // a share of the range
constexpr double kLongestToShortestJump = 300;

class CoordinateSwarms {
 public:
  CoordinateSwarms(Probe& probe, Draws& draws, std::vector<double> place, Sweep sweep)
      : probe_(probe),
        frame_(probe.frame()),
        draws_(draws),
        width_(sweep.width),
        particles_(sweep.particles),
        context_(std::move(place)),
        ranks_(particles_),
        best_ranks_(particles_),
        velocities_(particles_ * width_),
        bests_(particles_ * width_) {
    for (int p = 0; p < particles_; ++p) {
      positions_.insert(positions_.end(), context_.begin(), context_.end());
    }
  }

  void sweep() {
    if (!probe_.rank(context_, {&context_rank_, 1})) return;
    for (first_ = 0; first_ + width_ <= frame_.dimensions() && search_group(); ++first_) {
      for_coordinates([&](int p, int d, int /*slot*/) { position(p, d) = context_[d]; });
      probe_.finish_iteration();
    }
  }

 private:
  double& position(std::size_t particle, int d) {
    return positions_[particle * context_.size() + d];
  }

  // Calls `body(particle, dimension, place among the group's velocities and bests)`.
  template <class Body>
  void for_coordinates(const Body& body) const {
    for (int p = 0; p < particles_; ++p) {
      for (int i = 0; i < width_; ++i) body(p, first_ + i, p * width_ + i);
    }
  }

  bool search_group() {
    std::ranges::fill(best_ranks_, infinity<double>());
    scatter_evenly();
    if (!evaluate()) return false;
    scatter_by_distance();
    if (!evaluate()) return false;
    for_coordinates([&](int p, int d, int slot) {
      position(p, d) = bests_[slot];
      velocities_[slot] = kFirstSpeed * frame_.range(d) * draws_.signed_share();
    });
    for (int round = 2; round < kRounds; ++round) {
      move();
      if (!evaluate()) return false;
    }
    return true;
  }

  // In a group's first coordinate each particle has a slice of its own, so that no gap is left.
  double spread_share(int particle, int d) {
    return d == first_ ? (particle + draws_.share()) / particles_ : draws_.share();
  }

  void scatter_evenly() {
    for_coordinates([&](int p, int d, int /*slot*/) {
      position(p, d) = frame_.reflect(d, frame_.lower(d) + spread_share(p, d) * frame_.range(d));
    });
  }

  // Nothing says how far off the next basin is, so jumps of every length get the same chance.
  void scatter_by_distance() {
    for_coordinates([&](int p, int d, int /*slot*/) {
      const double side = 2 * spread_share(p, d) - 1;
      const double jump = std::pow(kLongestToShortestJump, std::abs(side) - 1) / 2;
      position(p, d) = frame_.reflect(d, context_[d] + std::copysign(jump, side) * frame_.range(d));
    });
  }

  void move() {
    for_coordinates([&](int p, int d, int slot) {
      const int guide =
          Neighbourhood({Topology::ring, particles_, {}, 0}, p).guide(best_ranks_.data(), p);
      double& x = position(p, d);
      const double own_pull = draws_.share() * (bests_[slot] - x);
      const double guide_pull = draws_.share() * (bests_[slot + (guide - p) * width_] - x);
      velocities_[slot] = kInertia * velocities_[slot] + kPull * (own_pull + guide_pull);
      x = frame_.reflect(d, x + velocities_[slot]);
    });
  }

  bool evaluate() {
    if (!probe_.rank(positions_, ranks_)) return false;
    for (int p = 0; p < particles_; ++p) {
      if (ranks_[p] > best_ranks_[p]) continue;
      best_ranks_[p] = ranks_[p];
      std::copy_n(&position(p, first_), width_, &bests_[p * width_]);
      if (ranks_[p] >= context_rank_) continue;
      context_rank_ = ranks_[p];
      std::copy_n(&position(p, first_), width_, &context_[first_]);
    }
    return true;
  }

  Probe& probe_;
  const Frame& frame_;
  Draws& draws_;
  int width_;
  int particles_;
  int first_ = 0;  // of the group's coordinates
  std::vector<double> context_;
  double context_rank_ = 0;
  std::vector<double> positions_;  // whole places, equal to the context outside the group
  std::vector<double> ranks_;
  std::vector<double> best_ranks_;
  std::vector<double> velocities_;
  std::vector<double> bests_;
};

}  // namespace

std::int64_t Sweep::evaluations(int dimensions) const {
  return std::int64_t{kRounds} * particles * (dimensions - width + 1);
}

void sweep_coordinates(Probe& probe, Draws& draws, std::vector<double> place, Sweep sweep) {
  CoordinateSwarms(probe, draws, std::move(place), sweep).sweep();
}

}  // namespace swarmfit
