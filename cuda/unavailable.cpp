#include "cuda/backend.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {
namespace {

constexpr const char* kObstacle = "this swarmfit was built without the CUDA toolkit";

[[noreturn]] void refuse() { throw MachineError(std::string("no GPU is usable: ") + kObstacle); }

}  // namespace

Survey survey() { return {{}, kObstacle}; }

std::string compiler_obstacle() { return kObstacle; }

std::unique_ptr<backends::Backend> make_backend(const Plan& /*plan*/, std::size_t /*rows*/,
                                                int /*index*/) {
  refuse();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
BatchFunction through_gpu(KernelFunction /*kernel*/, std::size_t /*dimensions*/, int /*index*/) {
  refuse();
}

backends::Limits measure_limits(int /*index*/, Precision /*precision*/) { refuse(); }

}  // namespace swarmfit::gpu
