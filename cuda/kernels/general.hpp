// The precompiled kernels. They take any size, rule and objective, and start every search.
#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/batch.hpp"
#include "problem/functor.hpp"

namespace swarmfit::gpu {

// Precompiled, or from a library that was loaded.
using KernelHandle = const void*;

struct Evaluation {
  KernelHandle kernel = nullptr;  // see evaluate.cuh
  KernelFunction black_box;       // if there is one, it runs first, and `kernel` takes its costs
  // For the kernel of whole_curve.cuh: the arrays of so many blocks.
  void* scratch = nullptr;
  unsigned scratch_blocks = 0;
  // Lanes cannot share the steps of differential equations.
  bool integrates = false;

  static constexpr int kThreads = 256;  // in a block
  // Solutions differ in length, and a block keeps its registers until its last one ends.
  static constexpr int kThreadsThatIntegrate = 64;
};

// Between float64 and the swarm's precision, in device memory.
template <class From, class To>
void convert(const From* from, To* to, Index count, cudaStream_t stream);

// backends::PickedRows in device memory.
struct Picks {
  const double* rows;
  const int* picks;
  const double* heads;
  int head_size;
};

template <class Real>
struct General {
  // Particles that one block searches for their best.
  static constexpr int kSegment = 4096;

  SWARMFIT_MATH static int segments(int particles) { return (particles - 1) / kSegment + 1; }

  static KernelHandle evaluator(ObjectiveKind kind);

  // Loads the kernels now, which would otherwise happen during their first timed launch.
  static void preload(KernelHandle evaluator);

  // Writes the batch's rows, in float64 and in the swarm's precision.
  static void gather(const Batch<Real>& batch, const Picks& picked, double* wide_rows, Real* rows,
                     cudaStream_t stream);

  // `bests` is scratch, with room for the segments of all swarms.
  static void start(const Batch<Real>& batch, const Evaluation& evaluation, const int* limits,
                    Candidate<Real>* bests, cudaStream_t stream);
  static void iterate(const Batch<Real>& batch, const Evaluation& evaluation,
                      Candidate<Real>* bests, cudaStream_t stream);
};

}  // namespace swarmfit::gpu
