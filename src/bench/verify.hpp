// Whether a device's answers deserve to be timed. The checks throw MachineError if they do not.
#pragma once

#include "bench/measure.hpp"

namespace swarmfit::bench {

// Scatters and moves swarms once, beside the reference, and compares them particle by particle.
// Returns the largest error in a position, as a share of its range.
double check_step(const Workload& workload, const Request& request);

// Rounding sends swarms on different paths, so whole runs can only be compared as samples.
class QualityCheck {
 public:
  // Samples the reference, on as much of the job as it does in `budget_ms` for each run.
  QualityCheck(const Workload& workload, const Request& reference, double budget_ms);

  // Of one run in the sample.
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
