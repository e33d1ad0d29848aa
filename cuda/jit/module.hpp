// The kernels of one source, on the device.
#pragma once

#include <optional>
#include <string>

#include "cuda/backend.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/kernels/general.hpp"
#include "cuda/runtime/owners.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {

class Module {
 public:
  // Takes the result of `machine_code`. Throws MachineError if that is empty.
  explicit Module(const std::optional<std::string>& code) {
    if (!code)
      throw MachineError("a formula must be compiled for the GPU, and " + compiler_obstacle());
    cudaLibrary_t library = nullptr;
    SWARMFIT_CUDA(
        cudaLibraryLoadData(&library, code->data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    library_.reset(library);
  }

  [[nodiscard]] KernelHandle kernel(const char* name) const {
    cudaKernel_t kernel = nullptr;
    SWARMFIT_CUDA(cudaLibraryGetKernel(&kernel, library_.get(), name));
    // This loads it, which would otherwise happen during its first timed launch.
    cudaFuncAttributes attributes{};
    SWARMFIT_CUDA(cudaFuncGetAttributes(&attributes, kernel));
    return kernel;
  }

 private:
  Library library_;
};

}  // namespace swarmfit::gpu
