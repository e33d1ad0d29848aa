// The results of a benchmark. What was not measured is empty.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "backends/limits.hpp"
#include "bench/measure.hpp"

namespace swarmfit::bench {

// The flags of `swarmfit bench`.
struct Options {
  int repeats = 5;
  double seconds = 0.5;  // for one run; a device that needs more runs a share of the work
  std::optional<std::size_t> rows;
  bool sweep = true;
  bool cycles = false;
};

// A device that passed its checks.
struct Contender {
  std::string name;
  Request request;
  double step_error = 0;
  double checked_cost = 0;
  Measurement cold;
  Measurement warm;
  Measurement equal_work;
  backends::Limits limits;
  std::optional<Measurement> same_quality;
  std::optional<Timing> cycles;

  [[nodiscard]] DeviceKind kind() const { return request.settings.device.kind; }
  // What a new process pays on top of a warm run.
  [[nodiscard]] double startup_ms() const {
    return std::max(cold.timing.setup_ms - warm.timing.setup_ms, 0.0);
  }
};

struct Failure {
  std::string name;
  std::string reason;
};

struct SweepPoint {
  std::size_t size = 0;  // rows of a batch, or else particles
  Device automatic;      // what `device: auto` picks
  std::optional<Measurement> cpu;
  std::optional<Measurement> gpu;
};

struct Sweep {
  std::string gpu;  // its name, if one took part
  double gpu_startup_ms = 0;
  std::vector<SweepPoint> points;

  [[nodiscard]] std::optional<double> gpu_lead_ms(const SweepPoint& point, bool with_startup) const;
  // The size from which the GPU stays ahead, interpolated between two points.
  [[nodiscard]] std::optional<double> crossover(bool with_startup) const;
};

// The speed of the equal-work run, as a rate and as a share of the device's limit.
struct Throughput {
  double bytes_per_second = 0;
  double bandwidth_share = 0;
  double operations_per_second = 0;
  double arithmetic_share = 0;
};

enum class Contest : std::uint8_t { job, equal_work, same_quality };

struct Findings {
  job::Job job;
  Plan plan;
  Options options;
  std::size_t rows = 1;
  bool is_batch = false;
  std::string gpu_obstacle;
  Extent checked;         // one run of the quality check, and each row of the same-quality race
  double cost_limit = 0;  // of the quality check
  std::optional<double> target;
  std::vector<Contender> contenders;  // the reference first
  std::vector<Failure> failures;
  Sweep sweep;
  bool interrupted = false;

  [[nodiscard]] const Contender* find(const std::string& name) const;
  // Empty where the other device was not timed.
  [[nodiscard]] std::optional<double> speed_up(const Contender& contender, Contest contest,
                                               const std::string& other) const;
  [[nodiscard]] Throughput throughput(const Contender& contender) const;
  // Three reads and two writes of each coordinate.
  [[nodiscard]] int bytes_per_element() const {
    return 5 * (plan.precision == Precision::float32 ? 4 : 8);
  }
};

}  // namespace swarmfit::bench
