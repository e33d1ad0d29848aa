#include "cuda/jit/module.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "base/ensure.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/runtime/context.hpp"
#include "cuda/runtime/devices.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {
namespace {

constexpr std::size_t kMostLoadedModules = 16;

struct LoadedModule {
  std::string source;
  ModuleData data;
  std::shared_ptr<const Library> library;
};

std::shared_ptr<const Library> load_library(const std::string& code, const ModuleData& data) {
  cudaLibrary_t handle = nullptr;
  SWARMFIT_CUDA(
      cudaLibraryLoadData(&handle, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  auto library = std::make_shared<const Library>(handle);
  for (const auto& [name, values] : data.arrays) {
    void* array = nullptr;
    std::size_t bytes = 0;
    SWARMFIT_CUDA(cudaLibraryGetGlobal(&array, &bytes, handle, name.c_str()));
    ensure(bytes == values.size(), "a value for each element of a module's array");
    const Queue queue = make_queue();
    copy(static_cast<char*>(array), values.data(), bytes, queue);
    wait(queue);
  }
  return library;
}

}  // namespace

std::optional<Module> Module::find(const std::string& source, const ModuleData& data,
                                   const Gpu& gpu) {
  // For each context, with the latest first. It is never destroyed, since the runtime may be gone
  // before it when the program ends.
  static auto& all = *new std::map<unsigned long long, std::list<LoadedModule>>;
  static std::mutex mutex;
  use_gpu(gpu.index);
  std::unique_lock lock(mutex);
  std::list<LoadedModule>& loaded = all[current_context_id()];
  const auto found = std::ranges::find_if(loaded, [&](const LoadedModule& module) {
    return module.source == source && module.data.arrays == data.arrays;
  });
  if (found != loaded.end()) {
    loaded.splice(loaded.begin(), loaded, found);
    return Module(found->library);
  }

  lock.unlock();
  const std::optional<std::string> code = machine_code(source, gpu.architecture);
  if (!code) return std::nullopt;
  const std::shared_ptr<const Library> library = load_library(*code, data);
  lock.lock();
  loaded.push_front({source, data, library});
  if (loaded.size() > kMostLoadedModules) loaded.pop_back();
  return Module(library);
}

Module Module::require(std::optional<Module> found, const Gpu& gpu) {
  if (found) return *std::move(found);
  throw MachineError("a formula must be compiled for the GPU, and " +
                     compiler_obstacle(gpu.architecture));
}

void* Module::address(const char* name) const {
  void* array = nullptr;
  SWARMFIT_CUDA(cudaLibraryGetGlobal(&array, nullptr, library_->get(), name));
  return array;
}

KernelHandle Module::kernel(const char* name) const {
  cudaKernel_t kernel = nullptr;
  SWARMFIT_CUDA(cudaLibraryGetKernel(&kernel, library_->get(), name));
  // This loads it, which would otherwise happen during its first timed launch.
  cudaFuncAttributes attributes{};
  SWARMFIT_CUDA(cudaFuncGetAttributes(&attributes, kernel));
  return kernel;
}

}  // namespace swarmfit::gpu
