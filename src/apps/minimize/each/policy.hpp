// The restart policy for some rows of a table. What a row gets in a round depends only on that row.
#pragma once

#include <span>
#include <vector>

#include "apps/minimize/each/demands.hpp"
#include "apps/minimize/each/runner.hpp"
#include "search/budget.hpp"

namespace swarmfit::each {

// The rows first, first + step, and so on.
struct RowRange {
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t step = 1;

  void serialize(auto& archive) { archive(first, count, step); }
};

class RowPolicy final : public search::RestartPolicy<RowTask, RowResults> {
 public:
  RowPolicy(const Setup& setup, int threads, runtime::Context context);

  // The rows get that share of the time that is left. A trial is not saved. Returns false if an
  // interrupt made it give them up.
  bool solve(RowRange rows, const Demands& demands, double share_of_time, bool is_trial);

  // These count from the first of those rows.
  [[nodiscard]] std::span<const Effort> efforts() const { return efforts_; }
  [[nodiscard]] RowScore best(std::size_t i) const {
    return {records_[i * record_size_], records_[i * record_size_ + 1]};
  }
  [[nodiscard]] std::span<const double> point(std::size_t i) const {
    return std::span(records_).subspan(i * record_size_ + kScoreSize, record_size_ - kScoreSize);
  }

  RowRunner& runner() { return runner_; }

 private:
  // A row's record is its score and then its point.
  static constexpr std::size_t kScoreSize = 2;
  // A series of fewer descents tells little about a row.
  static constexpr int kShortSeries = 16;

  // A row that is not settled, with what it gets in the round and where its tasks are.
  struct OpenRow {
    int index = 0;
    int descents = 0;
    int tasks = 0;
    int place = 0;
  };

  void for_each(std::size_t count, const auto& body) const;
  [[nodiscard]] std::size_t index_of(Uint32 row) const { return (row - rows_.first) / rows_.step; }
  [[nodiscard]] Stop reason_to_stop(std::size_t i, bool is_out_of_time) const;
  [[nodiscard]] int tasks_for(int descents, int done) const;
  void allow(OpenRow& open) const;
  void keep(std::size_t i, const RowTask& task, const RowOutcome& outcome, const double* point);

  void plan_round(std::vector<RowTask>& round) override;
  bool record(std::span<const RowTask> tasks, RowResults& results) override;
  double share_done(double share_of_round) override;
  checkpoint::Snapshot snapshot(std::span<const RowTask> running) override;

  const Setup& setup_;
  runtime::Context context_;
  search::Budget budget_;
  RowRunner runner_;
  std::size_t record_size_;

  RowRange rows_;
  Demands demands_;
  bool is_trial_ = false;
  int rounds_ = 0;
  std::vector<OpenRow> open_;
  std::vector<Effort> efforts_;  // `work_to_best` counts descents
  std::vector<double> records_;
};

}  // namespace swarmfit::each
