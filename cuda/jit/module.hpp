// The kernels of one source, on the device.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ensure.hpp"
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

  // Sets an array that the source declares without values. Each module has its own copy, even if
  // its code came from the cache.
  template <class T>
  void fill(const std::string& name, const std::vector<T>& values) const {
    if (values.empty()) return;
    void* array = nullptr;
    std::size_t bytes = 0;
    SWARMFIT_CUDA(cudaLibraryGetGlobal(&array, &bytes, library_.get(), name.c_str()));
    ensure(bytes == values.size() * sizeof(T), "a value for each element of a module's array");
    const Queue queue = make_queue();
    copy(static_cast<T*>(array), values.data(), values.size(), queue);
    wait(queue);
  }

 private:
  Library library_;
};

}  // namespace swarmfit::gpu
