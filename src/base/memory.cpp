#include "base/memory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "swarmfit/error.hpp"

namespace swarmfit::inline base {

void require_memory(double bytes, std::string_view what) {
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes <= 0.9 * memory) return;
  throw MachineError(fmt::format("{} need {:.1f} GB of memory, and this machine has {:.1f} GB",
                                 what, bytes / 1e9, memory / 1e9));
}

}  // namespace swarmfit::inline base
