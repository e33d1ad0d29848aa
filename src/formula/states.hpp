// The states that a formula's differential equations declare.
#pragma once

#include <string>
#include <vector>

#include "formula/problem.hpp"

namespace swarmfit::formula {

struct States {
  std::vector<std::string> names;  // in the order of their equations
  double start = 0;                // the time of their initial values
};

// It has no names if the formula has no equation. Throws InputError.
States states_of(const Formula& formula);

}  // namespace swarmfit::formula
