// Particle swarm optimization (Kennedy and Eberhart, 1995) as a textbook prints it: plain, copyable
// state with ask and tell. The SIMD and GPU kernels are tested against it, step by step.
//
//   ParticleSwarm<double> swarm(options, stream, iterations);
//   while (swarm.progress.running()) swarm.tell(costs_of(swarm.ask()));
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "base/ensure.hpp"
#include "portable/methods/learning.hpp"
#include "portable/methods/progress.hpp"

namespace swarmfit::inline methods {

template <class Real>
class ParticleSwarm {
 public:
  struct Options {
    int particles;
    Topology topology;
    Boundary boundary;
    Motion<Real> motion;
    StopRule<Real> stop;
    std::vector<Interval<Real>> intervals;  // one for each dimension
  };

  ParticleSwarm() = default;
  ParticleSwarm(Options options, const Stream& stream, int iterations)
      : progress(Progress<Real>::fresh(iterations)),
        options_(std::move(options)),
        stream_(stream) {}

  // The points to evaluate, one after the other: the same ones until `tell`. A huge swarm takes
  // long to move, so `interrupted()` is polled between particles, and leaves the rest out.
  template <class Interrupted = bool (*)()>
  std::span<const Real> ask(const Interrupted& interrupted = [] { return false; }) {
    if (std::exchange(has_asked_, true)) return position;
    if (progress.iteration < 0) {
      for (auto* field : {&position, &velocity, &best}) field->reserve(at(options_.particles));
      for (int p = 0; p < options_.particles && (p == 0 || !interrupted()); ++p) add_particle(p);
    } else {
      // All particles move before any is evaluated, so all follow the bests of the last iteration.
      for (int p = 0; p < size() && !interrupted(); ++p) move_particle(p);
    }
    return position;
  }

  // Ends the iteration. After an interrupt, the costs may be those of only the first points.
  void tell(std::span<const Real> costs) {
    ensure(std::exchange(has_asked_, false) && costs.size() <= best_cost.size(),
           "costs only for points that were asked for");
    for (int p = 0; p < std::ssize(costs); ++p) {
      const bool forgets = options_.motion.forgets();
      if (forgets) best_cost[p] = infinity<Real>();
      const bool improved = improves(costs[p], best_cost[p]);
      if (improved) best_cost[p] = costs[p];
      if (improved || forgets) std::copy_n(&position[at(p)], dimensions(), &best[at(p)]);
    }
    auto found = Candidate<Real>::none();
    for (int p = 0; p < size(); ++p) found = better(found, {best_cost[p], p});
    progress.finish_iteration(found, options_.stop);
  }

  // The best point of all. It is empty before the first `tell`.
  [[nodiscard]] std::span<const Real> leader() const {
    if (progress.iteration < 0) return {};
    return std::span(best).subspan(at(progress.leader.particle), dimensions());
  }

  // All that changes between iterations, particle after particle. A checkpoint needs no more.
  std::vector<Real> position;
  std::vector<Real> velocity;
  std::vector<Real> best;
  std::vector<Real> best_cost;
  Progress<Real> progress = Progress<Real>::fresh(-1);

  void serialize(auto& archive) {
    archive(position, velocity, best, best_cost, progress, options_.particles, options_.topology,
            options_.boundary, options_.motion, options_.stop, options_.intervals, stream_,
            has_asked_);
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(best_cost.size()); }
  [[nodiscard]] int dimensions() const { return static_cast<int>(options_.intervals.size()); }
  [[nodiscard]] std::size_t at(int particle) const { return particle * options_.intervals.size(); }

  void add_particle(Uint32 p) {
    Array<Uint32, kQuad> places{};
    Array<Uint32, kQuad> speeds{};
    for (int d = 0; d < dimensions(); ++d) {
      if (d % kQuad == 0) {
        places = draw(stream_, p, d / kQuad, kPositionRound);
        speeds = draw(stream_, p, d / kQuad, kVelocityRound);
      }
      const auto start = scatter<Real>(options_.intervals[d], places[d % kQuad], speeds[d % kQuad]);
      position.push_back(start.position);
      velocity.push_back(start.velocity);
      best.push_back(start.position);
    }
    best_cost.push_back(infinity<Real>());
  }

  void move_particle(int p) {
    const Motion<Real> motion = options_.motion;
    const SwarmStep step{options_.topology, size(), stream_, progress.iteration + 1};
    const Boundary boundary = options_.boundary;
    const Interval<Real>* intervals = options_.intervals.data();
    const int leader = progress.leader.particle;
    if (motion.has_one_guide()) {
      const Real inertia = motion.inertia(step.iteration);
      const Real* own = &best[at(p)];
      const Real* guide = &best[at(Neighbourhood(step, p).guide(best_cost.data(), leader))];
      move_coordinates(p, [&](int d, Coordinate<Real> now, Uint32 word) {
        return move<Real>(motion, inertia, boundary, intervals[d], now, own[d], guide[d], word);
      });
    } else {
      const Learner<Real> learner(step, motion, p, leader, best_cost.data());
      move_coordinates(p, [&](int d, Coordinate<Real> now, Uint32 word) {
        return learner.move(boundary, intervals[d], now, d, word,
                            [&](int other) { return best[at(other) + d]; });
      });
    }
  }

  // `next(d, now, word)` moves one coordinate with its random word.
  template <class Next>
  void move_coordinates(int p, const Next& next) {
    Real* x = &position[at(p)];
    Real* v = &velocity[at(p)];
    const Uint32 round = round_of(progress.iteration + 1);
    Array<Uint32, kQuad> words{};
    for (int d = 0; d < dimensions(); ++d) {
      if (d % kQuad == 0) words = draw<Uint32>(stream_, p, d / kQuad, round);
      const Coordinate<Real> moved = next(d, {x[d], v[d]}, words[d % kQuad]);
      x[d] = moved.position;
      v[d] = moved.velocity;
    }
  }

  Options options_{};
  Stream stream_{};
  bool has_asked_ = false;
};

}  // namespace swarmfit::inline methods
