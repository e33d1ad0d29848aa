// What the searches for one point have spent, and whether they may go on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "base/stopwatch.hpp"
#include "problem/plan.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

class Meter {
 public:
  Meter(const Plan& plan, const search::Observer& observer) : plan_(plan), observer_(observer) {}

  [[nodiscard]] const search::Observer& observer() const { return observer_; }

  [[nodiscard]] std::int64_t evaluations_left() const {
    return plan_.evaluations.value_or(std::numeric_limits<std::int64_t>::max()) - evaluations;
  }

  // What has ended the run from outside, or `running`. With `grace`, a last polish may overrun
  // `stop.seconds` by a tenth.
  [[nodiscard]] Stop outside_stop(bool grace = false) const {
    if (observer_.is_interrupted()) return Stop::interrupted;
    const bool is_late =
        plan_.seconds && watch_.milliseconds() >= *plan_.seconds * (grace ? 1.1e3 : 1e3);
    return is_late ? Stop::seconds : Stop::running;
  }

  // The trace follows the best solution so far through all searches, and its clock leaves out
  // set-up.
  void begin_trace() { tracing_ = {}; }
  void note_solution(double cost, const std::vector<double>& x) {
    if (!observer_.trace || !(cost < best_rank_)) return;
    best_rank_ = cost;
    best_x_ = x;
  }
  [[nodiscard]] bool is_news(double rank) const {
    return is_traced && !is_loose && rank < best_rank_;
  }
  void note(double rank, const std::vector<double>& x) {
    if (is_news(rank)) note_solution(rank, x);
  }
  // A flight on a back end is counted only when it ends.
  void trace(bool is_polish, std::int64_t flown_evaluations = 0) const {
    if (!observer_.trace || !is_traced) return;
    const std::int64_t flown = std::max<std::int64_t>(flown_evaluations / plan_.particles - 1, 0);
    observer_.trace({earlier_iterations + iterations + flown, best_rank_, tracing_.milliseconds(),
                     evaluations + flown_evaluations, best_x_, is_polish});
  }

  // `share` is how far the run has come if neither time nor evaluations cut it short.
  void report(double share = 0) {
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

  std::int64_t evaluations = 0;  // of the whole run
  std::int64_t earlier_iterations = 0;
  // Of the present search.
  std::int64_t iterations = 0;
  bool is_traced = true;  // not if it is run before its turn
  bool is_loose = false;  // its ranks are then not those of solutions

 private:
  const Plan& plan_;
  const search::Observer& observer_;
  Stopwatch watch_;
  Stopwatch tracing_;
  double best_rank_ = infinity<double>();
  std::vector<double> best_x_;
  double share_done_ = 0;
};

}  // namespace swarmfit::minimization
