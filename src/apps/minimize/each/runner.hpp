// Runs the tasks of a table's rows on a back end, a batch in each slice of time.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "apps/minimize/each/setup.hpp"
#include "backends/row_backend.hpp"
#include "problem/results.hpp"
#include "search/driver.hpp"

namespace swarmfit::each {

struct RowResults {
  std::vector<RowOutcome> outcomes;
  std::vector<double> points;

  void serialize(auto& archive) { archive(outcomes, points); }
};

class RowRunner final : public search::Runner<RowTask, RowResults> {
 public:
  // Gives a row's best point so far.
  using BestPoint = std::function<std::span<const double>(Uint32 row)>;

  RowRunner(const Setup& setup, int threads, BestPoint best_point);

  // Call it before the first batch. Throws MachineError.
  void move_to(Device device);
  [[nodiscard]] const backends::RowBackend& backend() const { return *backend_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] const Timing& timing() const { return timing_; }

  [[nodiscard]] std::size_t batch_size(std::span<const RowTask> tasks) const override;
  void start(std::span<const RowTask> tasks) override { tasks_ = tasks; }
  bool advance(double slice_ms) override;
  RowResults* finish() override { return &results_; }

  [[nodiscard]] double share_done() const override { return 0; }
  [[nodiscard]] std::span<const RowTask> tasks() const override { return tasks_; }
  std::vector<checkpoint::Flight> flights() override { return {}; }

 private:
  // Returns whether any task has a point.
  bool pack();

  const Setup& setup_;
  int threads_;
  BestPoint best_point_;
  std::unique_ptr<backends::RowBackend> backend_;
  double descents_in_a_slice_ = 0;
  std::span<const RowTask> tasks_;
  std::vector<double> columns_;
  RowResults results_;
  Timing timing_;
};

}  // namespace swarmfit::each
