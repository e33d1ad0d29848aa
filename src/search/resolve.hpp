// From what a job says to a plan.
#pragma once

#include "problem/plan.hpp"
#include "problem/settings.hpp"

namespace swarmfit::search {

// What suits a kind of problem where the job is silent.
struct Defaults {
  Precision precision;
  int particles;
  int iterations;
  int restarts;
  int stall;
  Inertia inertia;
  double attraction;
  double max_velocity;
  Topology topology;
  Boundary boundary;
};

// Fills in `settings`, the device included. Throws InputError.
Plan resolve(Settings& settings, const Defaults& defaults, Problem problem);

}  // namespace swarmfit::search
