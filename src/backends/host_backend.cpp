// Fits a CPU batch into memory.
#include "backends/host_backend.hpp"

#include <fmt/format.h>

#include "base/memory.hpp"

namespace swarmfit::backends {

std::size_t swarms_in_memory(const Plan& plan, double bytes_per_swarm, std::size_t wanted) {
  constexpr double kBatchBytes = 256e6;
  require_memory(bytes_per_swarm, fmt::format("swarm.particles: {} particles in {} dimensions",
                                              plan.particles, plan.problem.form.dimensions));
  return std::clamp<std::size_t>(static_cast<std::size_t>(kBatchBytes / bytes_per_swarm), 1,
                                 wanted);
}

}  // namespace swarmfit::backends
