// What the polish of a batch of curves receives.
#pragma once

#include "cuda/kernels/batch.hpp"
#include "portable/models/fit_polish.hpp"

namespace swarmfit::gpu {

inline constexpr int kCurveThreads = 64;
// With more parameters, a thread's matrices go to device memory.
inline constexpr int kMostParametersInThread = 12;
// A search of differential equations does more with them, and local memory is the faster.
inline constexpr int kMostParametersInThreadWithEquations = 40;

struct CurveBatch : PolishBatch {
  const fit::Bounds* bounds;
  double* spill;   // scratch for each thread of the grid
  double* arrays;  // of the formula, for each warp of the grid
};

}  // namespace swarmfit::gpu
