#pragma once

#include <memory>

#include "backends/backend.hpp"

namespace swarmfit::backends {

// The one that should finish first, start-up included. A small job never wakes the GPU's driver.
Device fastest_device(const Plan& plan);

// With room for a chunk of rows that keeps the device busy and still ends soon.
std::unique_ptr<Backend> make_backend(const Plan& plan);

// About how much of `Plan::iteration_work` the plan's device does in a second.
double work_per_second(const Plan& plan);

}  // namespace swarmfit::backends
