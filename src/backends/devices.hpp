// Chooses the device for a plan, and makes its back end.
#pragma once

#include <memory>
#include <string>

#include "backends/backend.hpp"

namespace swarmfit::backends {

// Why no GPU can fly swarms on the problem. Empty if one can.
std::string gpu_obstacle(const Problem& problem);

// The device that should finish first, start-up included. A small job never loads the GPU's driver.
Device fastest_device(const Plan& plan);

// It loads the GPU's driver.
bool can_run_formulas_on_gpu();

// With room for a batch that keeps the device busy and still ends soon, of at most `most_rows`.
// A GPU's layout, and so the order of its sums, is chosen for that many rows.
std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t most_rows);

// About how much of `Plan::iteration_work` the plan's device does in a second.
double work_per_second(const Plan& plan);

}  // namespace swarmfit::backends
