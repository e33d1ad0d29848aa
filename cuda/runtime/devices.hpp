// Opens a GPU by its index.
#pragma once

#include "cuda/backend.hpp"

namespace swarmfit::gpu {

// Makes a GPU the calling thread's current one. Throws MachineError if it is not there.
Gpu open_gpu(int index);

}  // namespace swarmfit::gpu
