// Cooperative swarms (van den Bergh and Engelbrecht, 2004): each searches the whole range of one
// coordinate, while the others stay at the best point so far. For sums of nearly separate
// terms, and for discrete parameters.
#pragma once

#include <cstdint>
#include <vector>

#include "apps/minimize/draws.hpp"
#include "apps/minimize/probe.hpp"

namespace swarmfit::minimization {

struct Sweep {
  int particles;

  [[nodiscard]] std::int64_t evaluations(int dimensions) const;
};

// Flies a swarm on each coordinate in turn, from a place in the probe's frame. Each swarm counts as
// one iteration. The result is the probe's best.
void sweep_coordinates(Probe& probe, Draws& draws, std::vector<double> place, Sweep sweep);

}  // namespace swarmfit::minimization
