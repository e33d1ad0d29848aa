// Measures a GPU's peak memory and arithmetic rates, and checks the results of the loops that it
// times.
#include <algorithm>
#include <array>
#include <vector>

#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/event_timer.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {
namespace {

constexpr std::size_t kElements = std::size_t{1} << 26;  // two arrays of 256 MB outgrow the cache
constexpr int kPasses = 8;
constexpr int kSteps = 1 << 14;
constexpr int kBlocksPerMultiprocessor = 32;
constexpr int kLimitThreads = 256;
constexpr int kLimitChains = 8;  // independent ones in a thread, to hide the latency

__global__ void add_kernel(float4* __restrict__ a, const float4* __restrict__ b) {
  const std::size_t i = std::size_t{blockIdx.x} * kLimitThreads + threadIdx.x;
  const float4 x = a[i];
  const float4 y = b[i];
  a[i] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}

// Chain c starts at c, and each step adds one to it. `one` is an argument so that the compiler
// cannot know it.
template <class Real>
__global__ void multiply_add_kernel(Real* sums, Real one, int steps) {
  Real chains[kLimitChains];  // NOLINT(modernize-avoid-c-arrays)
  for (int chain = 0; chain < kLimitChains; ++chain) chains[chain] = Real(chain);
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    for (Real& x : chains) x = x * one + one;
  }
  Real sum = 0;
  for (const Real x : chains) sum += x;
  sums[blockIdx.x * kLimitThreads + threadIdx.x] = sum;
}

// A limit is the best that was seen. The first pass also loads the kernel.
template <class Enqueue>
double passes_per_second(const char* name, const Queue& queue, const Enqueue& enqueue) {
  EventTimer timer(queue);
  std::array<double, kPasses> milliseconds{};
  for (double& pass : milliseconds) timer.time(name, pass, enqueue);
  timer.collect();
  return 1e3 / std::ranges::min(milliseconds);
}

float pattern(std::size_t i) { return static_cast<float>(static_cast<int>(i) & 1023); }

void measure_memory(const Queue& queue, backends::Limits& limits) {
  constexpr double kBytes = kElements * sizeof(float);
  std::vector<float> host(kElements);
  for (std::size_t i = 0; i < kElements; ++i) host[i] = pattern(i);
  const DeviceArray<float> a = device_copy<float>(host, queue);
  const DeviceArray<float> b = device_copy<float>(host, queue);
  const auto expect_pattern_times = [&](float factor) {
    copy(host.data(), a.get(), kElements, queue);
    wait(queue);
    int wrong = 0;
    for (std::size_t i = 0; i < kElements; ++i) wrong += host[i] == factor * pattern(i) ? 0 : 1;
    if (wrong > 0) throw MachineError("a loop over the GPU's memory gave wrong numbers");
  };

  const auto add = [&] {
    add_kernel<<<kElements / 4 / kLimitThreads, kLimitThreads, 0, queue.get()>>>(
        reinterpret_cast<float4*>(a.get()), reinterpret_cast<const float4*>(b.get()));
    SWARMFIT_CUDA(cudaGetLastError());
  };
  limits.add_bytes_per_second = 3 * kBytes * passes_per_second("add", queue, add);
  expect_pattern_times(kPasses + 1);
  const auto duplicate = [&] { copy(a.get(), b.get(), kElements, queue); };
  limits.copy_bytes_per_second = 2 * kBytes * passes_per_second("copy", queue, duplicate);
  expect_pattern_times(1);
}

template <class Real>
double measure_arithmetic(const Gpu& gpu, const Queue& queue) {
  const int blocks = kBlocksPerMultiprocessor * gpu.multiprocessors;
  std::vector<Real> host(std::size_t{kLimitThreads} * blocks);
  const DeviceArray<Real> sums = device_copy<Real>(host, queue);
  const double rate = passes_per_second("multiply-add", queue, [&] {
    multiply_add_kernel<<<blocks, kLimitThreads, 0, queue.get()>>>(sums.get(), Real(1), kSteps);
    SWARMFIT_CUDA(cudaGetLastError());
  });
  copy(host.data(), sums.get(), host.size(), queue);
  wait(queue);
  constexpr int kSum = kLimitChains * kSteps + kLimitChains * (kLimitChains - 1) / 2;
  if (!std::ranges::all_of(host, [](Real sum) { return sum == Real(kSum); })) {
    throw MachineError("a multiply-add loop on the GPU gave wrong numbers");
  }
  return 2.0 * kLimitChains * kSteps * static_cast<double>(host.size()) * rate;
}

}  // namespace

backends::Limits measure_limits(int index, Precision precision) {
  const Gpu gpu = open_gpu(index);
  const Queue queue = make_queue();
  backends::Limits limits;
  measure_memory(queue, limits);
  limits.operations_per_second = precision == Precision::float32
                                     ? measure_arithmetic<float>(gpu, queue)
                                     : measure_arithmetic<double>(gpu, queue);
  return limits;
}

}  // namespace swarmfit::gpu
