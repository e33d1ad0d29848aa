// The driver is not linked, so its functions are looked up through the runtime.
#include "cuda/runtime/context.hpp"

#include <cuda.h>

#include "base/ensure.hpp"
#include "cuda/runtime/check.hpp"

namespace swarmfit::gpu {
namespace {

void* driver_function(const char* name) {
  constexpr unsigned kDriverVersion = 12000;
  void* function = nullptr;
  SWARMFIT_CUDA(
      cudaGetDriverEntryPointByVersion(name, &function, kDriverVersion, cudaEnableDefault));
  ensure(function != nullptr, "a driver for CUDA 12 or later");
  return function;
}

#define SWARMFIT_DRIVER(name) reinterpret_cast<decltype(&(name))>(driver_function(#name))

}  // namespace

void* current_context() {
  static const auto get = SWARMFIT_DRIVER(cuCtxGetCurrent);
  CUcontext context = nullptr;
  get(&context);
  return context;
}

void set_current_context(void* context) {
  static const auto set = SWARMFIT_DRIVER(cuCtxSetCurrent);
  set(static_cast<CUcontext>(context));
}

unsigned long long current_context_id() {
  static const auto get = SWARMFIT_DRIVER(cuCtxGetId);
  unsigned long long id = 0;
  ensure(get(nullptr, &id) == CUDA_SUCCESS, "a GPU that is open");
  return id;
}

}  // namespace swarmfit::gpu
