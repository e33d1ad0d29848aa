// Differential equations as CUDA source.
#pragma once

#include <string>
#include <vector>

#include "cuda/jit/module.hpp"
#include "ode/integration.hpp"

namespace swarmfit::gpu {

// `TypedSystem`, as kernels/equations.cuh needs it. A fit has no times of its own.
std::string system_source(const Integration& integration);
// Adds what that source declares to the data of its module.
void add_system_data(const Integration& integration, ModuleData& data);

// Moves the counts of a module with that source to the tally, once the stream's work is done.
void collect_tally(const Module& module, cudaStream_t stream, ode::Tally& tally);

}  // namespace swarmfit::gpu
