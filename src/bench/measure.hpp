// Timing within a budget. A device that is too slow for the whole task runs a share of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/workload.hpp"

namespace swarmfit::bench {

// An amount of work.
struct Extent {
  std::size_t rows = 1;
  int particles = 1;
  std::int64_t iterations = 0;  // the most, over all restarts

  bool operator==(const Extent&) const = default;
  [[nodiscard]] double evaluations() const {
    return static_cast<double>(rows) * particles * (static_cast<double>(iterations) + 1);
  }
};

Extent extent_of(const Request& request);
Request resized(Request request, const Extent& extent);

// One search of exactly the job's iterations, so that its work is known.
Request with_fixed_work(Request request);

struct Task {
  Request request;
  Trial (Workload::*run)(const Request&) const = &Workload::solve;
  double budget_ms = 0;      // for one run
  bool keeps_swarm = false;  // only rows may be left out
  // The iterations that the whole task took on another device. A shortened search cannot find out
  // when it would have stalled.
  std::optional<double> iterations = std::nullopt;
};

struct Spread {
  double least = 0;
  double most = 0;
};

// The times are those of the whole task, scaled up if less was run.
struct Measurement {
  Timing timing;  // medians
  Spread total_ms;
  Spread search_ms;
  Extent whole;
  Extent ran;
  double iterations = 0;
  double cost = 0;  // the median over the rows that ran, as the user sees it
  double reached = 0;
  std::string device;

  [[nodiscard]] bool scaled() const { return ran != whole; }
  [[nodiscard]] double share() const { return ran.evaluations() / whole.evaluations(); }
  [[nodiscard]] std::optional<double> known_iterations() const {
    return ran.iterations == whole.iterations ? std::optional(iterations) : std::nullopt;
  }
};

// Finds how much of the task fits its budget. The pilot runs also warm the device up.
Extent affordable_extent(const Workload& workload, const Task& task);

// One run, with nothing before it.
Measurement measure_cold(const Workload& workload, const Task& task);
// Throws MachineError if the repeats do not give the same answer.
Measurement measure_warm(const Workload& workload, const Task& task, int repeats);

double median(std::vector<double> values);

}  // namespace swarmfit::bench
