// Counts the solutions of a job's differential equations, on any device.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace swarmfit::ode {

struct Tally {
  void add(std::uint64_t all, std::uint64_t failed) {
    solutions += all;
    if (failed > 0) failures += failed;
  }

  // Empty if none has failed.
  [[nodiscard]] std::string warning() const {
    if (failures == 0) return {};
    return std::to_string(failures) + " of " + std::to_string(solutions) +
           " solutions of the equations blew up or ran out of ode.steps, and counted as an "
           "infinite cost";
  }

  std::atomic<std::uint64_t> solutions = 0;
  std::atomic<std::uint64_t> failures = 0;
};

}  // namespace swarmfit::ode
