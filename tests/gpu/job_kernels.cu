// In use only NVRTC compiles these kernels. Here nvcc and the linters get to see them too.
#include <gtest/gtest.h>

#include "cuda/kernels/advance.cuh"
#include "cuda/kernels/curve_polish.cuh"
#include "swarmfit/math/pose.hpp"

namespace swarmfit::gpu {
namespace {

template <Kernel kKernel, int kLanes>
struct SampleJob {
  using Real = float;
  using Objective = FullPose<Real>;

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
            .counts_cycles = true};
  }
  __device__ static const Real* constants() { return nullptr; }
};

}  // namespace

template <class Job>
__global__ void advance_sample(const __grid_constant__ Batch<float> batch, Meeting<float> meeting,
                               int iterations) {
  advance<Job>(batch, meeting, iterations);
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
