// Our Philox against cuRAND's own, on the host (which needs no GPU) and on the device.
#undef QUALIFIERS
#define QUALIFIERS static __forceinline__ __host__ __device__
#include <curand_kernel.h>
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "cuda/backend.hpp"
#include "cuda/runtime/owners.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::test {
namespace {

struct Sample {
  Stream stream;
  Uint32 particle;
  int quad;
  Uint32 round;
  uint4 words;
  float4 uniforms;
};

__host__ __device__ void ask_curand(Sample& sample) {
  curandStatePhilox4_32_10_t state;
  curand_init(sample.stream.seed, Seed{sample.stream.row} << 32U | sample.particle,
              (static_cast<Seed>(sample.quad) << 32U | sample.round) * 4, &state);
  curandStatePhilox4_32_10_t copy = state;
  sample.words = curand4(&state);
  sample.uniforms = curand_uniform4(&copy);
}

__global__ void ask_curand_on_device(Sample* samples) { ask_curand(samples[blockIdx.x]); }

std::vector<Sample> places() {
  std::mt19937_64 random(1);
  const auto word = [&] { return static_cast<Uint32>(random()); };
  std::vector<Sample> samples{{}, {{~0ULL, ~0U}, ~0U, (1 << 30) - 1, ~0U, {}, {}}};
  while (samples.size() < 1000) {
    samples.push_back({{random(), word()}, word(), static_cast<int>(word() >> 2U), word(), {}, {}});
  }
  return samples;
}

void expect_our_draws(const std::vector<Sample>& samples) {
  for (const Sample& s : samples) {
    const auto ours = draw(s.stream, s.particle, s.quad, s.round);
    ASSERT_EQ(std::tuple(ours[0], ours[1], ours[2], ours[3]),
              std::tuple(s.words.x, s.words.y, s.words.z, s.words.w));
    ASSERT_EQ(std::tuple(uniform(ours[0]), uniform(ours[1]), uniform(ours[2]), uniform(ours[3])),
              std::tuple(s.uniforms.x, s.uniforms.y, s.uniforms.z, s.uniforms.w));
  }
}

TEST(Curand, DrawsTheSameBitsOnTheHost) {
  std::vector<Sample> samples = places();
  for (Sample& sample : samples) ask_curand(sample);
  expect_our_draws(samples);
}

TEST(Curand, DrawsTheSameBitsOnTheDevice) {
  if (gpu::survey().gpus.empty()) GTEST_SKIP() << gpu::survey().obstacle;
  std::vector<Sample> samples = places();
  const gpu::Queue queue = gpu::make_queue();
  const auto on_device = gpu::device_copy<Sample>(samples, queue);
  ask_curand_on_device<<<samples.size(), 1, 0, queue.get()>>>(on_device.get());
  SWARMFIT_CUDA(cudaGetLastError());
  gpu::copy(samples.data(), on_device.get(), samples.size(), queue);
  gpu::wait(queue);
  expect_our_draws(samples);
}

}  // namespace
}  // namespace swarmfit::test
