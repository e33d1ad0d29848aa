// A swarm whose steps take the shape of its good particles: for narrow valleys in any direction,
// for kinks, and with many particles for ripples on a larger slope.
#pragma once

#include <vector>

#include "apps/minimize/draws.hpp"
#include "apps/minimize/probe.hpp"

namespace swarmfit::minimization {

struct ShapedStart {
  std::vector<double> guide;  // a place in the probe's frame
  double step;                // a share of each range
  int particles;              // at least 4
  int memory;                 // the iterations that a personal best lasts
  double rival;               // it gives up once it is settling clearly above this rank
};

// Flies until it settles or the probe refuses. Its result is the probe's best.
void fly_shaped_swarm(Probe& probe, Draws& draws, ShapedStart start);

}  // namespace swarmfit::minimization
