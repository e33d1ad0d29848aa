// The bookkeeping that every restart policy keeps of a problem. It is part of a checkpoint's
// format.
#pragma once

#include <cstdint>

#include "portable/methods/choices.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline problem {

struct Effort {
  int searches = 0;           // that have ended
  int planned = 0;            // those, and the ones that are under way or about to start
  int agreeing = 0;           // searches that reached the best cost
  Stop stop = Stop::running;  // what ended the latest search
  bool is_settled = false;    // the problem takes no further search
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  // For a policy that counts cheap evaluations for less: all of them, and those that it took to
  // reach the best cost.
  double work = 0;
  double work_to_best = 0;
  // For a fit: the lowest cost of a search that ended far from the best point.
  double rival = infinity<double>();

  void serialize(auto& archive) {
    archive(searches, planned, agreeing, stop, is_settled, iterations, evaluations, work,
            work_to_best, rival);
  }
};

}  // namespace swarmfit::inline problem
