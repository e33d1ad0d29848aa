// The stopping rules that a swarm can apply to itself, inside a back end's call.
#pragma once

#include "portable/methods/choices.hpp"
#include "portable/methods/ranking.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline methods {

template <class Real>
struct StopRule {
  Real target;     // NaN: none
  Real tolerance;  // a gain below this share of the cost does not count
  int stall;       // iterations in a row without a gain that end the search
};

template <class Real>
struct Progress {
  Candidate<Real> leader;
  Real threshold;  // a cost below this counts as a gain
  int last_gain;
  int iteration;  // completed ones; the scattered swarm is iteration 0
  int limit;
  Stop stop;

  // A swarm that is yet to be scattered. With a negative limit it is never started.
  SWARMFIT_MATH static Progress fresh(int limit) {
    const Stop stop = limit < 0 ? Stop::iterations : Stop::running;
    return {Candidate<Real>::none(), infinity<Real>(), 0, -1, limit, stop};
  }

  [[nodiscard]] SWARMFIT_MATH bool running() const { return stop == Stop::running; }

  SWARMFIT_MATH void finish_iteration(const Candidate<Real>& best, const StopRule<Real>& rule) {
    leader = best;
    ++iteration;
    if (best.cost < threshold) {
      threshold = best.cost - rule.tolerance * greater(best.cost, -best.cost);
      last_gain = iteration;
    }
    if (iteration >= limit) stop = Stop::iterations;
    if (iteration - last_gain >= rule.stall) stop = Stop::stall;
    if (best.cost <= rule.target) stop = Stop::target;
  }
};

}  // namespace swarmfit::inline methods
