// Differential equations as the programs that portable/methods/integrator.hpp runs.
#pragma once

#include <vector>

#include "formula/program.hpp"
#include "portable/methods/integrator.hpp"

namespace swarmfit::ode {

// They read the frame as their point. Their row has `constants` numbers that a curve keeps
// throughout, and then the columns.
struct Programs {
  // A solution is a line for each state, and then one for each state in each direction.
  [[nodiscard]] int lines() const {
    return frame.states * (1 + static_cast<int>(directions.size()));
  }

  Frame frame{};
  int constants = 0;
  std::vector<int> directions;          // the coordinates that it takes slopes in
  std::vector<formula::Program> parts;  // by their `Part`
};

}  // namespace swarmfit::ode
