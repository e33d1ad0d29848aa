// Runs searches of curves side by side on a back end. Each is a swarm and then a polish.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "apps/fit/setup.hpp"
#include "search/engine.hpp"

namespace swarmfit::fit {

inline constexpr int kPolishEvaluations = 100;

// Its draws depend on nothing else, so neither does a curve's result.
struct Search {
  std::size_t curve;
  int number;

  void serialize(auto& archive) { archive(curve, number); }
};

class Searcher {
 public:
  // A search's place in its list, its record, and the evaluations that the record does not count.
  // Those of one curve come in order, on one thread.
  using Take = std::function<void(std::size_t place, std::span<const double> record,
                                  std::int64_t evaluations)>;

  Searcher(const Setup& setup, const search::Observer& observer);

  search::Engine& engine() { return engine_; }
  // What `restarts` and `stop.evaluations` allow for one curve.
  [[nodiscard]] int most_searches() const;

  // Goes on from place `done`, which it advances. A curve's searches must be adjacent. False if an
  // interrupt cut them short.
  bool run(std::span<const Search> searches, std::size_t& done, const Take& take, bool traced);
  // For the ranks that do not lead.
  void assist();

 private:
  using Searches = std::vector<Search>;
  // For each search, unless an interrupt has left none.
  struct Records {
    std::vector<double> numbers;
    std::vector<std::int64_t> evaluations;
    std::span<const double> in_back_end;  // the leader's own numbers, which need no copy

    void serialize(auto& archive) { archive(numbers, evaluations); }
  };

  void fly(std::span<const Search> searches, Records& records, bool is_leader, bool traced);
  void hand_over(std::span<const Search> searches, const Records& records, std::size_t place,
                 const Take& take) const;
  void pack(std::span<const Search> searches);

  const Setup& setup_;
  search::Engine engine_;
  runtime::Communicator* communicator_;  // if ranks share the searches, and not the curves
  bool has_starts_;
  std::vector<Uint32> numbers_;
  std::vector<search::Effort> efforts_;
  std::vector<Searches> tasks_;
  std::vector<Records> records_;
};

}  // namespace swarmfit::fit
