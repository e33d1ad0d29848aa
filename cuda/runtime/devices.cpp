// Asks the driver which GPUs there are, and whether they can take a job.
#include "cuda/runtime/devices.hpp"

#include <fmt/format.h>

#include <utility>

#include "cuda/kernels/general.hpp"
#include "cuda/runtime/arena.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/context.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {
namespace {

constexpr int kOldestArchitecture = 75;

std::string explain(cudaError_t status) {
  if (status == cudaErrorNoDevice) return "the NVIDIA driver finds no GPU";
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  int driver = 0;
  SWARMFIT_CUDA(cudaDriverGetVersion(&driver));
  if (driver == 0) return "no NVIDIA driver is installed";
  return fmt::format("the NVIDIA driver supports CUDA {}, and this build needs {}", driver / 1000,
                     CUDART_VERSION / 1000);
}

int attribute_of(int index, cudaDeviceAttr attribute) {
  int value = 0;
  SWARMFIT_CUDA(cudaDeviceGetAttribute(&value, attribute, index));
  return value;
}

Survey ask_driver() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {{}, explain(status)};
  }
  Survey found;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    SWARMFIT_CUDA(cudaGetDeviceProperties(&properties, index));
    found.gpus.push_back(
        {.index = index,
         .name = properties.name,
         .architecture = 10 * properties.major + properties.minor,
         .multiprocessors = properties.multiProcessorCount,
         .memory = properties.totalGlobalMem,
         .shared_memory = properties.sharedMemPerBlockOptin,
         .float64_ratio = attribute_of(index, cudaDevAttrSingleToDoublePrecisionPerfRatio),
         .launches_cooperatively = properties.cooperativeLaunch != 0,
         .has_watchdog = attribute_of(index, cudaDevAttrKernelExecTimeout) != 0});
  }
  return found;
}

thread_local CallersGpu* innermost_caller = nullptr;

cudaError_t make_current(int index) {
  CallersGpu::remember();
  return cudaSetDevice(index);
}

}  // namespace

const Survey& survey() {
  static const Survey found = ask_driver();
  return found;
}

std::string start_obstacle(const Gpu& gpu, double bytes) {
  // Kernels, their local memory and a job's buffers need about this much.
  constexpr double kLeastBytes = 256e6;
  if (gpu.architecture < kOldestArchitecture) {
    return fmt::format("it is too old; swarmfit needs compute capability {:.1f} or later",
                       kOldestArchitecture / 10.0);
  }
  cudaError_t status = make_current(gpu.index);
  cudaFuncAttributes attributes{};
  if (status == cudaSuccess) {
    status = cudaFuncGetAttributes(&attributes, General<float>::evaluator(ObjectiveKind::rotation));
  }
  static_cast<void>(cudaGetLastError());
  if (status == cudaErrorDevicesUnavailable) return "another process is using it exclusively";
  if (status == cudaErrorMemoryAllocation) return "its memory is full";
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    return "this swarmfit was built without code for its compute capability";
  }
  if (status != cudaSuccess) return cudaGetErrorString(status);
  const double free = free_memory(bytes + kLeastBytes);
  if (free >= bytes + kLeastBytes) return {};
  return fmt::format("it has {:.1f} GB of memory free, and {:.1f} GB are needed", free / 1e9,
                     (bytes + kLeastBytes) / 1e9);
}

double free_memory(double wanted) {
  std::size_t free = 0;
  std::size_t total = 0;
  SWARMFIT_CUDA(cudaMemGetInfo(&free, &total));
  if (static_cast<double>(free) < wanted) {
    release_kept_memory();
    SWARMFIT_CUDA(cudaMemGetInfo(&free, &total));
  }
  return static_cast<double>(free);
}

std::jthread start_early(int index) {
  return std::jthread([index] {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) return;
    const std::jthread compiler([] { compiler_obstacle(); });
    static_cast<void>(cudaSetDevice(index));
  });
}

CallersGpu::CallersGpu() : outer_(std::exchange(innermost_caller, this)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only a missing driver throws, and then has no context
CallersGpu::~CallersGpu() {
  innermost_caller = outer_;
  if (context_) set_current_context(*context_);
}

void CallersGpu::remember() {
  if (innermost_caller != nullptr && !innermost_caller->context_) {
    innermost_caller->context_ = current_context();
  }
}

void use_gpu(int index) { SWARMFIT_CUDA(make_current(index)); }

Gpu open_gpu(int index) {
  const Survey& found = survey();
  if (found.gpus.empty()) throw MachineError("no GPU is usable: " + found.obstacle);
  if (static_cast<std::size_t>(index) >= found.gpus.size()) {
    throw MachineError(fmt::format("there is no cuda:{}; this machine's last GPU is cuda:{}", index,
                                   found.gpus.size() - 1));
  }
  if (found.gpus[index].architecture < kOldestArchitecture) {
    throw MachineError(fmt::format("cuda:{}: {}", index, start_obstacle(found.gpus[index])));
  }
  use_gpu(index);
  return found.gpus[index];
}

}  // namespace swarmfit::gpu
