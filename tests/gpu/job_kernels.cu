// In use only NVRTC compiles these kernels. Here nvcc and the linters get to see them too.
#include <gtest/gtest.h>

#include "cuda/kernels/advance.cuh"

namespace swarmfit::gpu {
namespace {

template <Kernel kKernel, int kLanes>
struct SampleJob {
  using Real = float;
  using Objective = FullPose<Real>;

  __host__ __device__ static constexpr Shape shape() {
    return {.kernel = kKernel,
            .form = {ObjectiveKind::pose, 8, 5, 8, 6, 3, pose::kFullHeader, 1, Loss::huber},
            .pitch = 8,
            .particles = 16,
            .lanes = kLanes,
            .threads = 32,
            .swarms = 2 / kLanes};
  }
};

}  // namespace

template <class Job>
__global__ void advance_sample(const __grid_constant__ Batch<float> batch,
                               const __grid_constant__ InlineTables<Job> tables,
                               Meeting<float> meeting, int iterations) {
  advance<Job>(batch, tables, meeting, iterations);
}

namespace {

// The host fills the tables as one run of numbers.
TEST(JobKernels, TakeTheirTablesWithoutPadding) {
  using Packed = SampleJob<Kernel::block, 1>;
  using Spread = SampleJob<Kernel::stream, 2>;
  EXPECT_NE(&advance_sample<Packed>, nullptr);
  EXPECT_NE(&advance_sample<Spread>, nullptr);
  EXPECT_EQ(sizeof(InlineTables<Packed>), (3 * 8 + 6 * 8 + 1) * sizeof(float));
  EXPECT_EQ(sizeof(InlineTables<Spread>), (3 + 1) * sizeof(float));
}

}  // namespace
}  // namespace swarmfit::gpu
