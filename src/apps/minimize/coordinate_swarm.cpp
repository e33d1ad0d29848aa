#include "apps/minimize/coordinate_swarm.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "checkpoint/kept.hpp"
#include "portable/methods/topology.hpp"

namespace swarmfit::minimization {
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
        particles_(sweep.particles),
        context_(std::move(place)),
        ranks_(particles_),
        best_ranks_(particles_),
        velocities_(particles_),
        bests_(particles_) {}

  void sweep() {
    const checkpoint::Kept kept(probe_.observer().checkpoint, "sweep", 0, context_, context_rank_,
                                coordinate_);
    if (!kept.was_restored() && !probe_.rank(context_, {&context_rank_, 1})) return;
    for (int p = 0; p < particles_; ++p) {
      positions_.insert(positions_.end(), context_.begin(), context_.end());
    }
    for (; coordinate_ < frame_.dimensions(); ++coordinate_) {
      probe_.observer().offer_save();
      if (!search()) return;
      for (int p = 0; p < particles_; ++p) position(p) = context_[coordinate_];
      probe_.finish_iteration();
    }
  }

 private:
  double& position(std::size_t particle) {
    return positions_[particle * context_.size() + coordinate_];
  }
  void place(int particle, double x) { position(particle) = frame_.reflect(coordinate_, x); }
  [[nodiscard]] double range() const { return frame_.range(coordinate_); }

  bool search() {
    std::ranges::fill(best_ranks_, infinity<double>());
    scatter_evenly();
    if (!evaluate()) return false;
    scatter_by_distance();
    if (!evaluate()) return false;
    for (int p = 0; p < particles_; ++p) {
      position(p) = bests_[p];
      velocities_[p] = kFirstSpeed * range() * draws_.signed_share();
    }
    for (int round = 2; round < kRounds; ++round) {
      move();
      if (!evaluate()) return false;
    }
    return true;
  }

  // Each particle has a slice of its own, so that no gap is left.
  double spread_share(int particle) { return (particle + draws_.share()) / particles_; }

  void scatter_evenly() {
    for (int p = 0; p < particles_; ++p) {
      place(p, frame_.lower(coordinate_) + spread_share(p) * range());
    }
  }

  // Nothing says how far off the next basin is, so jumps of every length get the same chance.
  void scatter_by_distance() {
    for (int p = 0; p < particles_; ++p) {
      const double side = 2 * spread_share(p) - 1;
      const double jump = std::pow(kLongestToShortestJump, std::abs(side) - 1) / 2;
      place(p, context_[coordinate_] + std::copysign(jump, side) * range());
    }
  }

  void move() {
    for (int p = 0; p < particles_; ++p) {
      const int guide =
          Neighbourhood({Topology::ring, particles_, {}, 0}, p).guide(best_ranks_.data(), p);
      const double own_pull = draws_.share() * (bests_[p] - position(p));
      const double guide_pull = draws_.share() * (bests_[guide] - position(p));
      velocities_[p] = kInertia * velocities_[p] + kPull * (own_pull + guide_pull);
      place(p, position(p) + velocities_[p]);
    }
  }

  bool evaluate() {
    if (!probe_.rank(positions_, ranks_)) return false;
    for (int p = 0; p < particles_; ++p) {
      if (ranks_[p] > best_ranks_[p]) continue;
      best_ranks_[p] = ranks_[p];
      bests_[p] = position(p);
      if (ranks_[p] >= context_rank_) continue;
      context_rank_ = ranks_[p];
      context_[coordinate_] = position(p);
    }
    return true;
  }

  Probe& probe_;
  const Frame& frame_;
  Draws& draws_;
  int particles_;
  int coordinate_ = 0;
  std::vector<double> context_;
  double context_rank_ = 0;
  std::vector<double> positions_;  // whole places, equal to the context in the other coordinates
  std::vector<double> ranks_;
  std::vector<double> best_ranks_;
  std::vector<double> velocities_;
  std::vector<double> bests_;
};

}  // namespace

std::int64_t Sweep::evaluations(int dimensions) const {
  return std::int64_t{kRounds} * particles * dimensions;
}

void sweep_coordinates(Probe& probe, Draws& draws, std::vector<double> place, Sweep sweep) {
  CoordinateSwarms(probe, draws, std::move(place), sweep).sweep();
}

}  // namespace swarmfit::minimization
