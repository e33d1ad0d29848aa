// A swarm whose particles are local minima: see portable/methods/minima.hpp. A back end runs its
// epochs. This is what happens between them: it keeps the best point, shifts the shares of the
// proposals to those that gain, restarts stale particles, and decides when the swarm is done.
#pragma once

#include <array>
#include <vector>

#include "methods/method.hpp"
#include "problem/solution.hpp"

namespace swarmfit::inline methods {

// Parts of the swarm of minima to leave out. Only the ablation in benchmarks/records.py sets them.
struct MinimaAblation {
  bool borrowing = false;
  bool pulls = false;
  bool adaptive_shares = false;
  bool adaptive_reach = false;
  bool islands = false;
  bool restarts = false;
};

class MinimaSwarm {
 public:
  static MethodSize size(const SizeRequest& request);
  static constexpr MethodTraits kTraits{
      .name = "minima", .revision = 1, .share = 1, .alternates_with_polish = false, .size = size};

  MinimaSwarm() = default;
  explicit MinimaSwarm(MethodStart start);

  [[nodiscard]] int batch_size() const;
  MinimaBatch ask(const MinimaAblation& without = {});
  // The back end has updated the population.
  void tell();
  [[nodiscard]] bool is_done(double lag) const;

  // Its cost is the merit, in the precision of the search. It is empty until a descent has ended.
  [[nodiscard]] const Solution& best() const { return best_; }

  void serialize(auto& archive) {
    archive(box_, stream_, gradient_, particles_, vectors_, wins_, evaluations_, best_, hops_,
            hops_to_best_);
  }

 private:
  [[nodiscard]] MeritForm form() const {
    return {static_cast<int>(box_.size()), gradient_.constraints};
  }
  [[nodiscard]] Array<float, kHops> shares(const MinimaAblation& without) const;
  void keep_best(std::size_t number);
  void restart_stale_particles();

  std::vector<Range> box_;
  Stream stream_{};
  GradientOffer gradient_;
  std::vector<Particle> particles_;
  std::vector<double> vectors_;

  // By the kind of proposal, with the past fading.
  std::array<double, kHops> wins_{};
  std::array<double, kHops> evaluations_{};

  Solution best_;
  // These are means over the particles.
  double hops_ = 0;
  double hops_to_best_ = 0;
};

}  // namespace swarmfit::inline methods
