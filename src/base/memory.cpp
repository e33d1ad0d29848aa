// Compares a request with the machine's physical memory.
#include "base/memory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "swarmfit/error.hpp"

namespace swarmfit::inline base {

void require_memory(double bytes, std::string_view what) {
  constexpr double kUsableShare = 0.9;  // the system and the program need the rest
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes <= kUsableShare * memory) return;
  throw MachineError(fmt::format("{} need {:.1f} GB of memory, and this machine has {:.1f} GB",
                                 what, bytes / 1e9, memory / 1e9));
}

}  // namespace swarmfit::inline base
