#include "swarmfit/core/host_backend.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "swarmfit/core/error.hpp"

namespace swarmfit {

std::size_t swarms_in_memory(const Plan& plan, double bytes_per_swarm, std::size_t wanted) {
  constexpr double kBatchBytes = 256e6;
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes_per_swarm > 0.9 * memory) {
    throw MachineError(fmt::format(
        "swarm.particles: {} particles in {} dimensions need {:.1f} GB of memory, and this machine "
        "has {:.1f} GB",
        plan.particles, plan.problem.form.dimensions, bytes_per_swarm / 1e9, memory / 1e9));
  }
  return std::clamp<std::size_t>(static_cast<std::size_t>(kBatchBytes / bytes_per_swarm), 1,
                                 wanted);
}

}  // namespace swarmfit
