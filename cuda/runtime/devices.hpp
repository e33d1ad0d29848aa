// Opens a GPU by its index.
#pragma once

#include "cuda/backend.hpp"

namespace swarmfit::gpu {

// Makes a GPU the calling thread's current one. Throws MachineError if it is not there.
Gpu open_gpu(int index);
// The same for one that some thread has opened.
void use_gpu(int index);

// Of the current GPU. If that is less than `wanted`, it first frees the memory that we keep.
double free_memory(double wanted);

}  // namespace swarmfit::gpu
