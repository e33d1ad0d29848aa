// Splits the right side of the equations into what changes within a step, and what only changes at
// a stop.
#pragma once

#include <vector>

#include "ode/system.hpp"

namespace swarmfit::ode {

struct RightSide {
  explicit RightSide(const System& system);

  // The largest parts that are constant between two stops. They may compare the time with
  // something.
  std::vector<Expr> constants;
  // When such a comparison changes, or the right side has a kink. They depend on no state or time.
  std::vector<Expr> switches;
};

}  // namespace swarmfit::ode
