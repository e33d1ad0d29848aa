#include "cuda/backend.hpp"
#include "swarmfit/core/error.hpp"

namespace swarmfit::gpu {
namespace {

constexpr const char* kObstacle = "this swarmfit was built without the CUDA toolkit";

}  // namespace

Survey survey() { return {{}, kObstacle}; }

std::string compiler_obstacle() { return kObstacle; }

std::unique_ptr<Backend> make_backend(const Plan& /*plan*/, std::size_t /*rows*/, int /*index*/) {
  throw MachineError(std::string("no GPU is usable: ") + kObstacle);
}

Limits measure_limits(int /*index*/, Precision /*precision*/) {
  throw MachineError(std::string("no GPU is usable: ") + kObstacle);
}

}  // namespace swarmfit::gpu
