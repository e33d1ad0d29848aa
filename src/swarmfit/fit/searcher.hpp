// Runs searches of curves side by side on a back end. Each is a swarm and then a polish.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "swarmfit/fit/setup.hpp"
#include "swarmfit/solve/engine.hpp"

namespace swarmfit::fit {

inline constexpr int kPolishEvaluations = 100;

// Its draws depend on nothing else, so neither does a curve's result.
struct Search {
  std::size_t curve;
  int number;
};

class Searcher {
 public:
  // A search's place in its list, its record, and the evaluations that the record does not count.
  // Those of one curve come in order, on one thread.
  using Take = std::function<void(std::size_t place, std::span<const double> record,
                                  std::int64_t evaluations)>;

  Searcher(const Setup& setup, const Observer& observer);

  Engine& engine() { return engine_; }
  // What `restarts` and `stop.evaluations` allow for one curve.
  [[nodiscard]] int most_searches() const;

  // A curve's searches must be adjacent. False if an interrupt cut them short.
  bool run(std::span<const Search> searches, const Take& take, bool traced);

 private:
  void pack(std::span<const Search> searches);

  const Setup& setup_;
  Engine engine_;
  bool has_starts_;
  std::vector<Uint32> numbers_;
  std::vector<Effort> efforts_;
};

}  // namespace swarmfit::fit
