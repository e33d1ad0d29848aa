// Differential equations that a GPU solves for each particle of a swarm.
#pragma once

#include <memory>
#include <vector>

#include "ode/programs.hpp"
#include "problem/ode_tally.hpp"

namespace swarmfit::inline problem {

// The states at these times follow the first number of the row, a line for each state.
struct Integration {
  ode::Programs programs;
  std::vector<double> times;  // in order
  double start;
  ode::Accuracy accuracy;
  std::shared_ptr<ode::Tally> tally;
};

}  // namespace swarmfit::inline problem
