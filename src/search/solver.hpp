// What every kind of problem offers to the command line and the library.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "checkpoint/checkpoint.hpp"
#include "problem/plan.hpp"
#include "problem/results.hpp"
#include "problem/settings.hpp"
#include "runtime/communicator.hpp"

namespace swarmfit::search {

// The best so far, after an iteration. A batch leaves out the last three.
struct Step {
  std::int64_t iteration = 0;
  double cost = 0;
  double elapsed_ms = 0;
  std::int64_t evaluations = 0;
  std::span<const double> x;
  bool is_polish = false;  // a step of that, in place of an iteration
};

// A solver's ties to the outside. All are optional, and all are used from the solving thread.
struct Observer {
  const std::atomic<bool>* interrupt = nullptr;  // with a checkpoint, the checkpoint's
  std::function<void(double share_done)> progress;
  std::function<void(const std::string&)> warn;
  // For the first row. It makes the back end report after every iteration, which costs time.
  std::function<void(const Step&)> trace;
  checkpoint::Checkpoint* checkpoint = nullptr;
  runtime::Communicator* communicator = nullptr;

  [[nodiscard]] bool is_interrupted() const { return interrupt != nullptr && *interrupt; }
  [[nodiscard]] std::size_t ranks() const {
    return communicator == nullptr ? 1 : communicator->size();
  }
  void offer_save() const {
    if (checkpoint != nullptr) checkpoint->offer();
  }
};

struct Outcome {
  Timing timing;
  std::string device;
  std::size_t rows = 0;
  std::size_t unsolved = 0;
  bool interrupted = false;
};

// Constructing one checks the problem and resolves its settings; InputError ends there.
class Solver {
 public:
  virtual ~Solver() = default;

  // With every default filled in.
  [[nodiscard]] virtual const Settings& settings() const = 0;
  [[nodiscard]] virtual const Plan& plan() const = 0;

  // Only one of the following is called, once.
  virtual Outcome solve(ResultSink& sink, const Observer& observer) = 0;
  // Does the tasks that the leader's `solve` sends to this rank.
  virtual void assist(runtime::Communicator& communicator) = 0;
  // Up to `most` different rows, as the plan's back end takes them. For benchmarks.
  virtual std::vector<double> sample_rows(std::size_t most) = 0;
};

}  // namespace swarmfit::search
