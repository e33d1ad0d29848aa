// Asks the driver which GPUs there are.
#include "cuda/runtime/devices.hpp"

#include <fmt/format.h>

#include "cuda/runtime/check.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {
namespace {

std::string explain(cudaError_t status) {
  if (status == cudaErrorNoDevice) return "the NVIDIA driver finds no GPU";
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  int driver = 0;
  SWARMFIT_CUDA(cudaDriverGetVersion(&driver));
  if (driver == 0) return "no NVIDIA driver is installed";
  return fmt::format("the NVIDIA driver supports CUDA {}, and this build needs {}", driver / 1000,
                     CUDART_VERSION / 1000);
}

}  // namespace

Survey survey() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {{}, explain(status)};
  }
  Survey found;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    SWARMFIT_CUDA(cudaGetDeviceProperties(&properties, index));
    found.gpus.push_back({.index = index,
                          .name = properties.name,
                          .architecture = 10 * properties.major + properties.minor,
                          .multiprocessors = properties.multiProcessorCount,
                          .memory = properties.totalGlobalMem,
                          .shared_memory = properties.sharedMemPerBlockOptin});
  }
  return found;
}

Gpu open_gpu(int index) {
  const Survey found = survey();
  if (found.gpus.empty()) throw MachineError("no GPU is usable: " + found.obstacle);
  if (static_cast<std::size_t>(index) >= found.gpus.size()) {
    throw MachineError(fmt::format("there is no cuda:{}; this machine's last GPU is cuda:{}", index,
                                   found.gpus.size() - 1));
  }
  SWARMFIT_CUDA(cudaSetDevice(index));
  return found.gpus[index];
}

}  // namespace swarmfit::gpu
