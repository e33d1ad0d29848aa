// The message for a failed call of the CUDA runtime.
#include "cuda/runtime/check.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <string_view>

#include "swarmfit/error.hpp"

namespace swarmfit::gpu {

void check(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  // The runtime would otherwise report it again after the next launch, in another job.
  static_cast<void>(cudaGetLastError());
  if (status == cudaErrorMemoryAllocation) {
    throw MachineError("the GPU ran out of memory; use fewer particles or `--device cpu`");
  }
  const std::string_view text(call);
  throw MachineError(fmt::format("the GPU failed: {} (in {}, {}:{})", cudaGetErrorString(status),
                                 text.substr(0, text.find('(')),
                                 std::filesystem::path(file).filename().string(), line));
}

}  // namespace swarmfit::gpu
