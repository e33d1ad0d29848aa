// The kernels of one source, on the device.
#pragma once

#include <optional>
#include <string>

#include "cuda/backend.hpp"
#include "cuda/jit/cache.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/kernels/general.hpp"
#include "cuda/runtime/owners.hpp"

namespace swarmfit::gpu {

class Module {
 public:
  // Nothing if it is not in the cache and there is no compiler.
  static std::optional<Module> load(const std::string& source, const Gpu& gpu) {
    const CacheEntry entry(source, gpu.architecture);
    if (const std::optional<std::string> code = entry.read()) return Module(*code);
    if (!compiler_obstacle().empty()) return std::nullopt;
    const std::string code = compile(source, gpu.architecture);
    entry.write(code);
    return Module(code);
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
  explicit Module(const std::string& code) {
    cudaLibrary_t library = nullptr;
    SWARMFIT_CUDA(
        cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    library_.reset(library);
  }

  Library library_;
};

}  // namespace swarmfit::gpu
