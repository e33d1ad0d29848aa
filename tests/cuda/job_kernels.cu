// In use only NVRTC compiles these kernels. Here nvcc and the linters get to see them too.
#include <gtest/gtest.h>

#include "cuda/kernels/advance.cuh"
#include "cuda/kernels/curve_polish.cuh"
#include "portable/models/pose.hpp"

namespace swarmfit::gpu {
namespace {

template <Kernel kKernel, int kLanes>
struct SampleJob {
  using Real = float;
  using CostFunction = FullPose<Real>;

  __host__ __device__ static constexpr Shape shape() {
    return {.kernel = kKernel,
            .form = {ObjectiveKind::pose, 8, 5, 8, 6, 3, pose::kFullHeader, 1, Loss::huber},
            .topology = Topology::global,
            .boundary = Boundary::reflect,
            .pitch = 8,
            .particles = 16,
            .lanes = kLanes,
            .threads = 32,
            .swarms = 2 / kLanes,
            .same_intervals = true,
            .elementwise = false,
            .gathers = false,
            .counts_cycles = true};
  }
  __device__ static const Real* constants() { return nullptr; }
};

struct SampleFit {
  struct Lines {
    double slope;

    __device__ Lines(const double* /*constants*/, const double* /*row*/, const double* x,
                     double* /*arrays*/)
        : slope(x[0]) {}
    __device__ void at(int /*point*/, const Strided<double>& shared,
                       const Strided<double>& observed, double* out) const {
      out[0] = shared[0];
      out[1] = slope * shared[0] - observed[0];
      out[2] = square(out[1]);
    }
  };

  static constexpr int kSize = 1;
  static constexpr int kSearched = 1;
  static constexpr int kLanes = kWarp;
  static constexpr int kOutputs = 3;
  static constexpr int kArraySize = 0;
  __host__ __device__ static constexpr Form form() {
    return {ObjectiveKind::formula, 1, 5, 8, 1, 1, fit::kHeader, 0, Loss::squares};
  }
};

}  // namespace

__global__ void polish_sample(const __grid_constant__ CurveBatch batch) {
  polish_curves<SampleFit, CurveModel<SampleFit>>(batch);
}

template <class Job>
__global__ void advance_sample(const __grid_constant__ Batch<float> batch, Exchange<float> exchange,
                               int iterations) {
  advance<Job>(batch, exchange, iterations);
}

namespace {

TEST(JobKernels, KeepEachPartOfSharedMemoryAlignedToAQuad) {
  using Packed = SampleJob<Kernel::block, 1>;
  using Spread = SampleJob<Kernel::stream, 2>;
  EXPECT_NE(&advance_sample<Packed>, &advance_sample<Spread>);
  for (const Shape& shape : {Packed::shape(), Spread::shape()}) {
    for (const int size : {shape.shared_stages(), shape.shared_bests(), shape.shared_costs()}) {
      EXPECT_EQ(size % kQuad, 0);
    }
  }
}

}  // namespace
}  // namespace swarmfit::gpu
