// How `stop.seconds` and `stop.evaluations` are divided.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "base/stopwatch.hpp"
#include "problem/plan.hpp"

namespace swarmfit::search {

// Its clock starts when it is made.
class Budget {
 public:
  explicit Budget(const Plan& plan) : plan_(plan) { allot(1); }

  // Gives the work that starts now this share of the time that is left.
  void allot(double share) {
    if (plan_.seconds) deadline_ms_ = std::lerp(elapsed_ms(), *plan_.seconds * 1e3, share);
  }

  [[nodiscard]] double elapsed_ms() const { return watch_.milliseconds(); }
  [[nodiscard]] double ms_left() const {
    return plan_.seconds ? deadline_ms_ - elapsed_ms() : infinity<double>();
  }
  [[nodiscard]] bool is_out_of_time() const { return ms_left() <= 0; }
  // A last polish may overrun the deadline by a tenth.
  [[nodiscard]] bool is_overdue() const { return plan_.seconds && ms_left() <= -deadline_ms_ / 10; }
  [[nodiscard]] double share_of_time() const {
    return plan_.seconds ? elapsed_ms() / 1e3 / *plan_.seconds : 0;
  }

  // What has ended the work from outside, or `running`.
  [[nodiscard]] Stop outside_stop() const {
    if (plan_.interrupted()) return Stop::interrupted;
    return is_out_of_time() ? Stop::seconds : Stop::running;
  }

 private:
  const Plan& plan_;
  Stopwatch watch_;
  double deadline_ms_ = 0;
};

// The evaluations that are kept for a polish: at most a quarter of a problem's budget.
inline int polish_share(const Plan& plan, int wanted) {
  if (!plan.polish) return 0;
  if (!plan.evaluations) return wanted;
  return static_cast<int>(
      std::min<std::int64_t>({wanted, *plan.evaluations / 4, *plan.evaluations - plan.particles}));
}

// The iterations that so many evaluations pay for, after the first scatter. -1 if not even that.
inline int affordable_iterations(const Plan& plan, std::int64_t evaluations, int most) {
  return static_cast<int>(std::clamp<std::int64_t>(evaluations / plan.particles - 1, -1, most));
}

inline std::int64_t swarm_evaluations(const Plan& plan, int iterations) {
  return (iterations + std::int64_t{1}) * plan.particles;
}

}  // namespace swarmfit::search
