// What every kind of problem offers to the command line.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "swarmfit/core/plan.hpp"
#include "swarmfit/core/results.hpp"
#include "swarmfit/core/settings.hpp"

namespace swarmfit {

// All of it is optional.
struct Observer {
  const std::atomic<bool>* interrupt = nullptr;
  std::function<void(double share_done)> progress;
  std::function<void(const std::string&)> warn;
  // For the first row. It makes the back end report after every iteration, which costs time.
  std::function<void(std::int64_t iteration, double best_cost, double elapsed_ms)> trace;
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
  // Up to `most` different rows, as the plan's back end takes them. For benchmarks, in place of
  // `solve`.
  virtual std::vector<double> sample_rows(std::size_t most) = 0;
  virtual Outcome solve(ResultSink& sink, const Observer& observer) = 0;
};

}  // namespace swarmfit
