// The restart policy for a chunk of problems whose searches run on a `SwarmRunner`. As it stands,
// it gives each problem the plan's restarts, one in each round. A kind of job overrides what it
// knows better.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "problem/effort.hpp"
#include "search/swarm_runner.hpp"

namespace swarmfit::search {

class BatchPolicy : public RestartPolicy<SwarmTask, SwarmResults> {
 public:
  // Searches `count` problems, from the job's problem `first` on. They get their share of the time
  // that is left for `total`. Returns false if an interrupt made it give them up.
  bool solve(std::size_t first, std::size_t count, std::size_t total, bool is_saved = true);

  Effort& effort(std::size_t row) { return efforts_[row]; }
  // The record of the row's best search. Its cost, which comes first, is NaN until there is one.
  std::span<double> best(std::size_t row) {
    return std::span(bests_).subspan(row * record_size_, record_size_);
  }
  [[nodiscard]] std::span<const double> best(std::size_t row) const {
    return std::span(bests_).subspan(row * record_size_, record_size_);
  }
  [[nodiscard]] std::span<const double> bests() const { return bests_; }
  [[nodiscard]] std::span<const Effort> efforts() const { return efforts_; }
  // The device and the timings of all chunks so far.
  [[nodiscard]] Outcome outcome() const { return runner_.swarms().outcome(problems_); }

 protected:
  // Ranks take a chunk each, or with `shares_searches` some of the searches of each chunk.
  BatchPolicy(SwarmRunner& runner, runtime::Context context, std::size_t record_size,
              int polish_evaluations, bool shares_searches = false);

  // After `solve`: searches some rows afresh, because their data have changed. A resumed job
  // repeats that work. Returns false if an interrupt came.
  bool solve_again(std::span<const int> rows);

  // These three are called on any thread, but on only one for each row.
  // How many more searches to run side by side. With 0 the row is done.
  virtual int more_searches(std::size_t row);
  [[nodiscard]] virtual SwarmTask task(std::size_t row, int number) const;
  // Takes the row's next search, whose swarm is already counted in its effort.
  virtual void keep(std::size_t row, const Progress<double>& swarm,
                    std::span<const double> record) = 0;

  [[nodiscard]] const Plan& plan() const { return runner_.swarms().plan(); }
  [[nodiscard]] std::size_t first() const { return first_; }
  [[nodiscard]] std::size_t count() const { return efforts_.size(); }
  [[nodiscard]] bool is_out_of_time() const { return runner_.swarms().budget().is_out_of_time(); }
  // The iterations of a search for a problem that has spent so much. -1 if it can afford none.
  [[nodiscard]] int limit_after(std::int64_t evaluations) const;

 private:
  // A row that may want more searches, with the number and the place of its tasks in the round.
  struct OpenRow {
    int row = 0;
    int tasks = 0;
    int place = 0;
  };

  void for_each(std::size_t count, const auto& body) const;
  void plan_round(std::vector<SwarmTask>& round) final;
  bool record(std::span<const SwarmTask> tasks, SwarmResults& results) final;
  double share_done(double share_of_round) final;
  checkpoint::Snapshot snapshot(std::span<const SwarmTask> running) final;

  SwarmRunner& runner_;
  runtime::Context context_;
  std::size_t chunks_at_once_;
  std::size_t record_size_;
  int polish_evaluations_;

  std::size_t first_ = 0;
  std::size_t total_ = 0;
  std::size_t problems_ = 0;
  int rounds_ = 0;
  bool is_traced_ = true;
  std::vector<OpenRow> open_;
  std::vector<Effort> efforts_;
  std::vector<double> bests_;
};

}  // namespace swarmfit::search
