// A user's functor, compiled by the user's nvcc, on the library's kernels.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "swarmfit/swarmfit.hpp"

namespace swarmfit {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

struct DistanceTo {
  const double* centre;

  __host__ __device__ double operator()(const double* x, int dimensions) const {
    double sum = 0;
    for (int d = 0; d < dimensions; ++d) sum += (x[d] - centre[d]) * (x[d] - centre[d]);
    return x[0] < -4 ? log(0.0 * sum) : sum;  // minus infinity must not win
  }
};

class Functor : public testing::Test {
 protected:
  void TearDown() override { cudaFree(on_gpu_); }

  // Null if there is no GPU.
  const double* upload() {
    const std::size_t bytes = centre.size() * sizeof(double);
    if (cudaMalloc(&on_gpu_, bytes) != cudaSuccess) return nullptr;
    cudaMemcpy(on_gpu_, centre.data(), bytes, cudaMemcpyHostToDevice);
    return on_gpu_;
  }

  std::vector<double> centre{1, -2, 3, 0.5, 0};
  std::vector<Bounds> box{5, {-5, 5}};

 private:
  double* on_gpu_ = nullptr;
};

TEST_F(Functor, RunsOnTheHost) {
  const Minimum found = minimize(portable(DistanceTo{centre.data()}), box);
  EXPECT_THAT(found.x, Pointwise(DoubleNear(1e-6), centre));
  EXPECT_THAT(found.device, testing::StartsWith("cpu"));
}

TEST_F(Functor, ReadsDeviceMemoryInEveryStage) {
  const double* data = upload();
  if (data == nullptr) GTEST_SKIP() << "no GPU is usable";
  const Minimum found = minimize(portable(DistanceTo{data}), box, {.keys = {{"device", "cuda"}}});
  EXPECT_THAT(found.x, Pointwise(DoubleNear(1e-6), centre));
  EXPECT_THAT(found.device, testing::StartsWith("cuda"));
}

TEST_F(Functor, StepsAsTheReferenceDoes) {
  const double* data = upload();
  if (data == nullptr) GTEST_SKIP() << "no GPU is usable";
  for (const char* rule : {"inertia", "competitive"}) {
    for (const int particles : {1, 33, 4099}) {
      const auto fly = [&](const char* device, const double* target) {
        return minimize(portable(DistanceTo{target}), box,
                        {.keys = {{"device", device},
                                  {"polish", false},
                                  {"swarm.strategy", "plain"},
                                  {"swarm.rule", rule},
                                  {"swarm.particles", particles},
                                  {"swarm.iterations", 15}}});
      };
      EXPECT_THAT(fly("cuda", data).x,
                  Pointwise(DoubleNear(1e-9), fly("reference", centre.data()).x))
          << rule << ", " << particles;
    }
  }
}

}  // namespace
}  // namespace swarmfit
