// The kernels of limits.hpp: a vector addition and chains of multiply-adds.
#include "cuda/kernels/limits.hpp"

#include "cuda/runtime/check.hpp"

namespace swarmfit::gpu {
namespace {

__global__ void add_kernel(float4* __restrict__ a, const float4* __restrict__ b) {
  const std::size_t i = std::size_t{blockIdx.x} * kLimitThreads + threadIdx.x;
  const float4 x = a[i];
  const float4 y = b[i];
  a[i] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}

// `one` is an argument so that the compiler cannot know it.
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

}  // namespace

void add_vectors(float* a, const float* b, std::size_t count, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>(count / 4 / kLimitThreads);
  add_kernel<<<blocks, kLimitThreads, 0, stream>>>(reinterpret_cast<float4*>(a),
                                                   reinterpret_cast<const float4*>(b));
  SWARMFIT_CUDA(cudaGetLastError());
}

template <class Real>
void multiply_add(Real* sums, int blocks, int steps, cudaStream_t stream) {
  multiply_add_kernel<<<blocks, kLimitThreads, 0, stream>>>(sums, Real(1), steps);
  SWARMFIT_CUDA(cudaGetLastError());
}

template void multiply_add(float*, int, int, cudaStream_t);
template void multiply_add(double*, int, int, cudaStream_t);

}  // namespace swarmfit::gpu
