// The polish of a batch of faces, a warp for each.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "cuda/kernels/batch.hpp"
#include "portable/models/pose_residuals.hpp"

namespace swarmfit::gpu {

struct FaceBatch : PolishBatch {
  Form form;
  pose::Polish settings;
  double* spill;  // scratch for each block, if it does not fit in shared memory
};

// Blocks that run at a time when they spill.
inline constexpr int kSpillingBlocks = 512;

std::size_t polish_scratch_bytes(const Form& form, const pose::Polish& settings);

// Loads the kernel, and grants it the shared memory that it will ask for.
void prepare_polish(std::size_t shared_bytes);

void polish_faces(const FaceBatch& batch, cudaStream_t stream);

}  // namespace swarmfit::gpu
