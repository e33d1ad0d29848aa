// Part of the public interface: swarmfit.hpp includes it under nvcc.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <span>
#include <string>

#include "swarmfit/swarmfit.hpp"

namespace swarmfit {
namespace detail {

// A point's cost goes right behind its last coordinate.
template <class Functor>
__global__ void evaluate_functor(Functor functor, double* points, std::size_t pitch,
                                 std::size_t count) {
  const std::size_t point = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (point >= count) return;
  double* x = points + point * pitch;
  x[pitch - 1] = functor(static_cast<const double*>(x), static_cast<int>(pitch - 1));
}

}  // namespace detail

// A cost for every device, from a functor with
//
//   __host__ __device__ double operator()(const double* x, int dimensions) const
//
// With `device: cuda` it runs on the GPU alone, so it may then hold pointers to device memory.
template <class Functor>
Function portable(Functor functor) {
  const auto on_host = [functor](std::span<const double> x) -> double {
    return functor(x.data(), static_cast<int>(x.size()));
  };
  const auto on_gpu = [functor](double* points, std::size_t pitch, std::size_t count,
                                void* stream) {
    constexpr unsigned kThreads = 128;
    const auto blocks = static_cast<unsigned>((count + kThreads - 1) / kThreads);
    detail::evaluate_functor<<<blocks, kThreads, 0, static_cast<cudaStream_t>(stream)>>>(
        functor, points, pitch, count);
    if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
      throw MachineError(std::string("the functor's kernel failed: ") + cudaGetErrorString(status));
    }
  };
  return {on_host, on_gpu};
}

}  // namespace swarmfit
