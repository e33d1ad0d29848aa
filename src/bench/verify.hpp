// Checks a device against the reference before it is timed. A failed check throws MachineError.
#pragma once

#include "bench/measure.hpp"

namespace swarmfit::bench {

// Initialises and moves swarms once, on the device and on the reference, and compares each
// particle. Returns the largest error in a position, as a share of its range.
double check_step(const Workload& workload, const Request& request);

// Compares whole runs by their median cost, since rounding soon sends equal swarms on different
// paths.
class QualityCheck {
 public:
  // Samples the reference, on as much of the job as it does in `budget_ms` for each run.
  QualityCheck(const Workload& workload, const Request& reference, double budget_ms);

  // The size of one run in the sample.
  [[nodiscard]] const Extent& extent() const { return extent_; }
  // The worst median cost that passes.
  [[nodiscard]] double limit() const { return workload_.sign() * limit_; }
  // Returns the device's median cost.
  [[nodiscard]] double check(const Request& request) const;

  static constexpr int kRuns = 8;

 private:
  [[nodiscard]] std::vector<double> sample(Request request) const;

  const Workload& workload_;
  Extent extent_;
  std::vector<double> reference_;
  double limit_;
};

}  // namespace swarmfit::bench
