// Runs a front's descents on a back end, a batch in each slice of time.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "apps/minimize/front/setup.hpp"
#include "backends/row_backend.hpp"
#include "problem/results.hpp"
#include "search/driver.hpp"

namespace swarmfit::front {

struct Task {
  pareto::Proposal proposal;
  int evaluations = 0;  // the most that it may take

  void serialize(auto& archive) { archive(proposal, evaluations); }
};

struct Landing {
  Trial trial;
  int evaluations = 0;

  void serialize(auto& archive) { archive(trial, evaluations); }
};
using Landings = std::vector<Landing>;

class Runner final : public search::Runner<Task, Landings> {
 public:
  // Throws MachineError.
  explicit Runner(const Setup& setup);

  [[nodiscard]] std::string device() const { return backend_->name(); }
  [[nodiscard]] const Timing& timing() const { return timing_; }

  [[nodiscard]] std::size_t batch_size(std::span<const Task> tasks) const override;
  void start(std::span<const Task> tasks) override { tasks_ = tasks; }
  bool advance(double slice_ms) override;
  Landings* finish() override { return &landings_; }

  [[nodiscard]] double share_done() const override { return 0; }
  [[nodiscard]] std::span<const Task> tasks() const override { return tasks_; }
  std::vector<checkpoint::Flight> flights() override { return {}; }

 private:
  void pack();
  void unpack();

  const Setup& setup_;
  std::unique_ptr<backends::RowBackend> backend_;
  double evaluations_in_a_slice_ = 0;
  std::span<const Task> tasks_;
  std::vector<RowTask> rows_;
  std::vector<double> columns_;
  std::vector<double> points_;  // in the unit box
  std::vector<RowOutcome> outcomes_;
  Landings landings_;
  Timing timing_;
};

}  // namespace swarmfit::front
