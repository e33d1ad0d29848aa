// What surrounds a solver while it runs: who watches it, where it saves, and who helps it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>

#include "checkpoint/checkpoint.hpp"
#include "problem/results.hpp"
#include "runtime/communicator.hpp"

namespace swarmfit::runtime {

// The best so far, after an iteration. A batch leaves out the last three.
struct Step {
  std::int64_t iteration = 0;
  double cost = 0;
  double elapsed_ms = 0;
  std::int64_t evaluations = 0;
  std::span<const double> x;
  bool is_polish = false;  // a step of the polish, in place of an iteration
};

// The caller's callbacks. All are optional, and all are called from the solving thread.
struct Observer {
  const std::atomic<bool>* interrupt = nullptr;
  std::function<void(double share_done)> progress;
  std::function<void(const std::string&)> warn;
  // It follows the first row. That takes one iteration and one search at a time, which is slow, so
  // after `traced_iterations` a minimum is traced only when searches end.
  std::function<void(const Step&)> trace;
  std::int64_t traced_iterations = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool is_interrupted() const { return interrupt != nullptr && *interrupt; }
};

struct Context {
  Observer observer;
  checkpoint::Checkpoint* checkpoint = nullptr;  // if so, the observer's interrupt is its own
  Communicator* communicator = nullptr;
  RowFormat row_format = RowFormat::none;  // of the sink
  RowStore* row_store = nullptr;           // the sink's, if nothing else needs the rows
  bool is_resumed = false;
  bool was_finished = false;  // the run that is resumed, with the same budget

  // The GPU that results may stay on, or -1.
  [[nodiscard]] int results_gpu() const { return row_store == nullptr ? -1 : row_store->gpu(); }
  [[nodiscard]] int ranks() const { return communicator == nullptr ? 1 : communicator->size(); }

  void offer_save(const checkpoint::Checkpoint::TakeSnapshot& take = {}) const {
    if (checkpoint != nullptr) checkpoint->offer(take);
  }

  // What an earlier run left of the next chunk. It is handed out once.
  [[nodiscard]] std::optional<checkpoint::Snapshot> take_resumed() const {
    return checkpoint == nullptr ? std::nullopt : std::exchange(checkpoint->resumed(), {});
  }
};

}  // namespace swarmfit::runtime
