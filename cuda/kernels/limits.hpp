// The simplest kernels there are, to find out what the GPU can do.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace swarmfit::gpu {

inline constexpr int kLimitThreads = 256;
inline constexpr int kLimitChains = 8;  // independent ones in a thread, to hide the latency

// a += b. `count` is a multiple of 4 * kLimitThreads.
void add_vectors(float* a, const float* b, std::size_t count, cudaStream_t stream);

// In each thread, chain c starts at c and takes `steps` multiply-adds that each add one. The thread
// writes the sum of its chains.
template <class Real>
void multiply_add(Real* sums, int blocks, int steps, cudaStream_t stream);

}  // namespace swarmfit::gpu
