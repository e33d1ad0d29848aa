// What the polish of a batch of curves receives.
#pragma once

#include "cuda/kernels/batch.hpp"
#include "swarmfit/math/fit_polish.hpp"

namespace swarmfit::gpu {

inline constexpr int kCurveThreads = 64;
// With more parameters, a thread's matrices go to device memory.
inline constexpr int kMostParametersInThread = 12;

struct CurveBatch {
  int curves;
  int evaluations;
  const fit::Bounds* bounds;
  const double* constants;
  const double* rows;
  const double* leaders;  // `pitch` apart
  int pitch;
  const int* limits;  // negative for a curve that sat the search out
  double* records;
  double* spill;  // scratch for each thread of the grid
};

}  // namespace swarmfit::gpu
