// Asks the kernel about the machine's memory, and for pages.
#include "base/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <memory>

#include "base/machine.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::inline base {

void require_memory(double bytes, std::string_view what) {
  constexpr double kUsableShare = 0.9;  // the system and the program need the rest
  const double memory = memory_bytes();
  if (bytes <= kUsableShare * memory) return;
  throw MachineError(fmt::format("{} need {:.1f} GB of memory, and this machine has {:.1f} GB",
                                 what, bytes / 1e9, memory / 1e9));
}

std::jthread fetch_pages(void* first, std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, 4 * kHugePage, first, bytes) == nullptr) return {};
  const std::size_t pages = bytes / kHugePage;
  // Both calls are only advice, so their failure does no harm.
  madvise(first, pages * kHugePage, MADV_HUGEPAGE);
  return std::jthread([=](const std::stop_token& stop) {
    // One at a time, because other threads cannot map memory during a call.
    for (std::size_t page = 0; page < pages && !stop.stop_requested(); ++page) {
      madvise(static_cast<std::byte*>(first) + page * kHugePage, kHugePage, MADV_POPULATE_WRITE);
    }
  });
}

}  // namespace swarmfit::inline base
