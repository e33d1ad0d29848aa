// The runner for poses and fits, whose searches stay on the back end from start to end. Each is a
// particle swarm on one row of data, and then the problem's polish.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "search/driver.hpp"
#include "search/swarm_batch.hpp"

namespace swarmfit::search {

struct SwarmTask {
  std::size_t problem = 0;  // among all those of the job
  Stream stream{};
  int row = 0;     // of the policy's chunk
  int number = 0;  // among the problem's searches
  int limit = 0;   // of iterations
  bool is_traced = false;
  double cost_to_beat = infinity<double>();  // the polish may give up above it
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::vector<double> held = {};  // coordinates that the search keeps, and NaN for the others

  void serialize(auto& archive) { archive(problem, stream, number, limit, cost_to_beat, held); }
};

// For each task: how its swarm ended, and the record that the polish wrote.
struct SwarmResults {
  std::span<const Progress<double>> progress;
  std::span<const double> records;

  // The spans lead into the back end, so only results from another rank need storage.
  std::vector<Progress<double>> received_progress;
  std::vector<double> received_records;

  void save(auto& archive) const {
    archive(std::vector(progress.begin(), progress.end()),
            std::vector(records.begin(), records.end()));
  }
  void load(auto& archive) {
    archive(received_progress, received_records);
    progress = received_progress;
    records = received_records;
  }
};

// Both functions are called on any thread.
struct SwarmWork {
  // Writes the rows of some tasks, unless the runner has rows that are packed already.
  std::function<void(std::span<const SwarmTask> tasks, std::span<double> rows)> pack;
  double work_to_pack = 0;  // for one row, as in `threads_for`
  // Writes those of the first numbers of a task's row that differ between searches. False skips the
  // task.
  std::function<bool(const SwarmTask& task, std::span<double> head)> begin = nullptr;
  std::optional<int> polish_evaluations;
  // Whether the polish is the search itself, so that the deadline must end it.
  bool is_polish_long = false;
};

class SwarmRunner final : public Runner<SwarmTask, SwarmResults> {
 public:
  SwarmRunner(const Plan& plan, const runtime::Observer& observer, SwarmWork work)
      : swarms_(plan, observer, plan.problem.rows), observer_(observer), work_(std::move(work)) {}

  SwarmBatch& swarms() { return swarms_; }
  // One for each row of the policy's chunk, in the memory of the plan's device. It may be null.
  void use_packed_rows(const double* rows) { packed_rows_ = rows; }

  [[nodiscard]] std::size_t batch_size(std::span<const SwarmTask> tasks) const override;
  void start(std::span<const SwarmTask> tasks) override;
  bool advance(double slice_ms) override;
  SwarmResults* finish() override;

  [[nodiscard]] double share_done() const override { return swarms_.share_done(); }
  [[nodiscard]] std::span<const SwarmTask> tasks() const override { return tasks_; }
  std::vector<checkpoint::Flight> flights() override { return swarms_.flights(); }

 private:
  SwarmBatch swarms_;
  runtime::Observer observer_;
  SwarmWork work_;
  std::span<const SwarmTask> tasks_;
  std::vector<Stream> streams_;
  std::vector<int> limits_;
  const double* packed_rows_ = nullptr;
  std::vector<int> picks_;
  std::vector<double> heads_;
  SwarmResults results_;
  runtime::Step traced_{.cost = infinity<double>(), .x = {}};
};

}  // namespace swarmfit::search
