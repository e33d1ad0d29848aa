// Turns a failed call of the CUDA runtime into an exception.
#pragma once

#include <cuda_runtime_api.h>

namespace swarmfit::gpu {

// Throws MachineError unless `status` is a success.
void check(cudaError_t status, const char* call, const char* file, int line);

}  // namespace swarmfit::gpu

#define SWARMFIT_CUDA(call) ::swarmfit::gpu::check((call), #call, __FILE__, __LINE__)
