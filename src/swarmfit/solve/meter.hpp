// What the searches for one point have spent, and whether they may go on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "swarmfit/core/plan.hpp"
#include "swarmfit/core/stopwatch.hpp"
#include "swarmfit/solve/solver.hpp"

namespace swarmfit {

class Meter {
 public:
  Meter(const Plan& plan, const Observer& observer) : plan_(plan), observer_(observer) {}

  [[nodiscard]] std::int64_t evaluations_left() const {
    return plan_.evaluations.value_or(std::numeric_limits<std::int64_t>::max()) - evaluations;
  }

  // What has ended the run from outside, or `running`. With `grace`, a last polish may overrun
  // `stop.seconds` by a tenth.
  [[nodiscard]] Stop outside_stop(bool grace = false) const {
    if (observer_.interrupt != nullptr && *observer_.interrupt) return Stop::interrupted;
    const bool is_late =
        plan_.seconds && watch_.milliseconds() >= *plan_.seconds * (grace ? 1.1e3 : 1e3);
    return is_late ? Stop::seconds : Stop::running;
  }

  // For an engine, whose searches then join the same trace and progress.
  [[nodiscard]] Observer relay() {
    Observer relayed;
    relayed.interrupt = observer_.interrupt;
    if (observer_.trace) relayed.trace = [this](std::int64_t, double rank, double) { trace(rank); };
    if (observer_.progress) relayed.progress = [this](double share) { report(share); };
    return relayed;
  }

  // The trace follows the best rank so far through all searches, and its clock leaves out set-up.
  void begin_trace() { tracing_ = {}; }
  void trace(double rank) {
    best_rank_ = std::min(best_rank_, rank);
    if (observer_.trace) observer_.trace(++traced_, best_rank_, tracing_.milliseconds());
  }

  // `share` is how far the run has come if neither time nor evaluations cut it short.
  void report(double share) {
    if (!observer_.progress) return;
    share_done_ = std::max(share_done_, share);
    if (plan_.seconds) {
      share_done_ = std::max(share_done_, watch_.milliseconds() / 1e3 / *plan_.seconds);
    }
    if (plan_.evaluations) {
      share_done_ = std::max(
          share_done_, static_cast<double>(evaluations) / static_cast<double>(*plan_.evaluations));
    }
    observer_.progress(std::min(share_done_, 1.0));
  }

  std::int64_t evaluations = 0;
  std::int64_t iterations = 0;

 private:
  const Plan& plan_;
  const Observer& observer_;
  Stopwatch watch_;
  Stopwatch tracing_;
  std::int64_t traced_ = 0;
  double best_rank_ = infinity<double>();
  double share_done_ = 0;
};

}  // namespace swarmfit
