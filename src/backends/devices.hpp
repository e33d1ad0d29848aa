// Chooses the device for a plan, and makes its back end.
#pragma once

#include <memory>
#include <string>

#include "backends/backend.hpp"
#include "backends/gpu_choice.hpp"

namespace swarmfit::backends {

// Why no GPU can fly swarms on the problem. Empty if one can.
std::string gpu_obstacle(const Problem& problem);

// About how long the plan takes on that GPU, with its start and its compilation.
double seconds_on(const gpu::Gpu& gpu, const Plan& plan);

// Whether the GPU should finish first, start-up included. A small job never loads the GPU's driver.
GpuChoice choose_gpu(const Plan& plan);

// How to share so many problems among workers, if the plan's rows are their searches.
Workers workers_for(const Plan& plan, std::size_t problems, int ranks);

// With room for a batch that keeps the device busy and still ends soon, of at most `most_rows`.
// A GPU's layout, and so the order of its sums, is chosen for that many rows.
std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t most_rows);

// About how much of `Plan::iteration_work` the plan's device does in a second.
double work_per_second(const Plan& plan);

}  // namespace swarmfit::backends
