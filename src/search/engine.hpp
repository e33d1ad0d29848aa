// The run loop: restarts, budgets, deadlines, interrupts, saves, progress and tracing, for any
// back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "backends/backend.hpp"
#include "base/stopwatch.hpp"
#include "search/solver.hpp"

namespace swarmfit::search {

// What has been spent on one row, over all its restarts.
struct Effort {
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  Stop stop = Stop::running;
  bool settled = false;   // it takes no further search
  bool searched = false;  // it took part in the latest one

  void serialize(auto& archive) { archive(iterations, evaluations, stop, settled, searched); }
};

class Engine {
 public:
  // Follows each search: polishes the rows that took part, with at most `evaluations` for each,
  // adds those to their efforts, and keeps what is better than before.
  using Finish = std::function<void(int evaluations)>;

  Engine(Plan plan, const Observer& observer, int polish_evaluations);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  backends::Backend& backend() { return *backend_; }

  // Solves the rows in the back end's staging area, one for each effort.
  // Returns false if they were given up because of an interrupt.
  bool solve(std::size_t first_row, std::vector<Effort>& efforts, const Finish& finish);

  // `solve` in two steps, for a caller whose rows are several searches of each problem. `allot`
  // starts a chunk of `count` problems out of `total`, with its share of the time.
  void allot(std::size_t first, std::size_t count, std::size_t total);
  bool run(std::span<const Uint32> numbers, std::vector<Effort>& efforts, const Finish& finish,
           bool traced);
  [[nodiscard]] const Observer& observer() const { return observer_; }
  [[nodiscard]] bool out_of_time() const;

  // One swarm on the staged row, for a caller that decides on restarts and budgets itself.
  Progress<double> search_alone(Uint32 number, int limit);

  // The device, the timings and whether the run was interrupted.
  Outcome outcome();

 private:
  [[nodiscard]] int limit_for(const Effort& effort) const;
  void evaluate_black_box();
  std::vector<Progress<double>> search(Seed seed, std::span<const Uint32> numbers, int restart,
                                       std::span<const int> limits, bool traced);
  void account(std::span<const Progress<double>> progress, std::span<Effort> efforts);
  void trace(const Progress<double>& first);
  void report(int restart, int iteration, std::size_t rows) const;

  Stopwatch watch_;
  Plan plan_;
  const Observer& observer_;
  std::unique_ptr<backends::Backend> backend_;
  double setup_ms_;
  int polish_evaluations_;

  std::size_t first_row_ = 0;
  double deadline_ms_ = 0;
  double slice_ = 0;           // iterations in the next call of the back end
  double row_iterations_ = 0;  // for each row, the longest searches of its chunk
  std::size_t rows_solved_ = 0;
  std::int64_t traced_ = 0;
  double traced_best_ = infinity<double>();
  bool interrupted_ = false;
};

}  // namespace swarmfit::search
