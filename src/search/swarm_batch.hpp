// A back end with a batch of particle swarms on it. It cuts their flights into slices of time, and
// saves and restores them.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "backends/backend.hpp"
#include "search/budget.hpp"
#include "search/solver.hpp"

namespace swarmfit::search {

// The draws of a restart. Philox gives unrelated numbers for any two seeds.
inline Stream restart_stream(Seed seed, std::size_t row, Uint32 restart) {
  return {seed + 0x9E3779B97F4A7C15ULL * restart, static_cast<Uint32>(row)};
}

class SwarmBatch {
 public:
  SwarmBatch(Plan plan, const runtime::Observer& observer, std::size_t most_rows);

  // With the observer's interrupt.
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] backends::Backend& backend() const { return *backend_; }
  [[nodiscard]] Budget& budget() { return budget_; }
  [[nodiscard]] const Budget& budget() const { return budget_; }

  // How many of the first tasks can share a batch.
  [[nodiscard]] std::size_t batch_size(const auto& tasks, const auto& stream_of) const {
    const std::size_t most = std::min(tasks.size(), backend_->capacity());
    std::size_t count = backend_->mixes_seeds() ? most : 1;
    const auto seed_of = [&](std::size_t i) { return std::invoke(stream_of, tasks[i]).seed; };
    while (count < most && seed_of(count) == seed_of(0)) ++count;
    return count;
  }

  // Starts a swarm on each row in the back end's staging area. One that was saved goes on instead.
  void start(std::span<const Stream> streams, std::span<const int> limits);
  // With a slice of 0, it does one iteration.
  void advance(double slice_ms);
  [[nodiscard]] const std::vector<Progress<double>>& progress();
  // False also after an interrupt, and when the time is up.
  [[nodiscard]] bool is_running();
  [[nodiscard]] double share_done() const { return std::min(done_ / std::max(longest_, 1.0), 1.0); }
  // Ends the batch. `progress` and the back end still describe it.
  void finish();

  // The swarms under way, and those of an earlier run that have not started again.
  std::vector<checkpoint::Flight> flights();
  void expect(std::vector<checkpoint::Flight> flights);

  // The device and the timings so far. `problems` is how many were solved.
  Outcome outcome(std::size_t problems);

 private:
  void restore_expected();

  Plan plan_;
  Budget budget_;
  std::unique_ptr<backends::Backend> backend_;
  double setup_ms_;
  double iterations_per_ms_;

  std::vector<Stream> streams_;
  std::vector<Progress<double>> progress_;  // empty when it is out of date
  double longest_ = 0;                      // of the limits
  double done_ = 0;
  double row_iterations_ = 0;  // over all batches: the rows, times the longest flight among them
  std::map<std::pair<Seed, Uint32>, checkpoint::Flight> expected_;
};

}  // namespace swarmfit::search
