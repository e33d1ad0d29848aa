// The kernels of one source, on the device.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cuda/backend.hpp"
#include "cuda/kernels/general.hpp"
#include "cuda/runtime/owners.hpp"

namespace swarmfit::gpu {

// The values of the arrays that a source declares without any.
struct ModuleData {
  std::vector<std::pair<std::string, std::string>> arrays;  // names and bytes

  template <class T>
  void fill(const std::string& name, const std::vector<T>& values) {
    if (values.empty()) return;
    arrays.emplace_back(
        name, std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
  }
};

// The latest modules stay loaded. So a job's workers share theirs, and a second call finds them.
class Module {
 public:
  // Empty if the code is not in the cache on disk, and there is no compiler. Any thread may call
  // it.
  static std::optional<Module> find(const std::string& source, const ModuleData& data,
                                    const Gpu& gpu);
  // Throws MachineError if it is empty.
  static Module require(std::optional<Module> found, const Gpu& gpu);
  static Module load(const std::string& source, const ModuleData& data, const Gpu& gpu) {
    return require(find(source, data, gpu), gpu);
  }

  [[nodiscard]] KernelHandle kernel(const char* name) const;
  // Of one of its arrays, on the current GPU.
  [[nodiscard]] void* address(const char* name) const;

 private:
  explicit Module(std::shared_ptr<const Library> library) : library_(std::move(library)) {}

  std::shared_ptr<const Library> library_;
};

}  // namespace swarmfit::gpu
