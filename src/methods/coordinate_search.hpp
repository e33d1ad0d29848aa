// One sweep of cooperative swarms (van den Bergh and Engelbrecht, 2004). A small swarm searches the
// whole range of each coordinate, while the others stay at the best point so far, which the paper
// calls the context. It suits sums of nearly separate terms, and discrete parameters.
//
// In many dimensions, a group of coordinates that lie far apart is searched at once, so that
// threads can share a batch. Their gains are kept together if that is better than the best one
// alone.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "methods/draws.hpp"
#include "methods/method.hpp"

namespace swarmfit::inline methods {

class CoordinateSearch {
 public:
  static MethodSize size(const SizeRequest& request);
  static constexpr MethodTraits kTraits{.name = "coordinates",
                                        .revision = 1,
                                        .share = 0.5,
                                        .alternates_with_polish = true,
                                        .size = size};

  CoordinateSearch() = default;
  explicit CoordinateSearch(MethodStart start);

  [[nodiscard]] int batch_size() const {
    return candidate_.empty() ? static_cast<int>(swarms_.size()) * particles_ : 1;
  }
  std::span<const double> ask();
  // Each group counts as one iteration.
  bool tell(std::span<const double> fitness);
  [[nodiscard]] bool is_done(double /*lag*/) const { return swarms_.empty() && candidate_.empty(); }

  void serialize(auto& archive) {
    archive(box_, stream_, particles_, groups_, context_, context_fitness_, candidate_, group_,
            step_, swarms_);
  }

 private:
  // The swarm on one coordinate.
  struct Swarm {
    std::size_t coordinate = 0;
    std::vector<double> positions;
    std::vector<double> velocities;
    std::vector<double> bests;
    std::vector<double> best_fitness;

    [[nodiscard]] std::size_t leader() const {
      return std::ranges::min_element(best_fitness) - best_fitness.begin();
    }
    void serialize(auto& archive) {
      archive(coordinate, positions, velocities, bests, best_fitness);
    }
  };

  void begin_group();
  void end_group();
  void scatter(Swarm& swarm, Draws& draws) const;
  void fly(Swarm& swarm, Draws& draws) const;

  std::vector<Range> box_;
  Stream stream_{};
  int particles_ = 0;
  std::size_t groups_ = 0;
  std::vector<double> context_;
  double context_fitness_ = infinity<double>();
  std::vector<double> candidate_;  // for the next context; it is evaluated before the swarms go on
  std::size_t group_ = 0;
  std::size_t step_ = 0;
  std::vector<Swarm> swarms_;
  // A copy of the context for each particle. It is kept between batches, since a few coordinates
  // are much quicker to change than all are to copy.
  std::vector<double> points_;
};

}  // namespace swarmfit::inline methods
