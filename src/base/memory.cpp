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

// glibc keeps free memory up to twice the size of the largest block that was ever freed.
void keep_freed_blocks() {
  constexpr std::size_t kBytes = 16 << 20;
  void* const volatile block = ::operator new(kBytes);
  ::operator delete(block);
}

void prefer_huge_pages(void* first, std::size_t bytes) {
  if (std::align(kHugePageBytes, 4 * kHugePageBytes, first, bytes) == nullptr) return;
  // It is only advice, so its failure does no harm.
  madvise(first, bytes / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
}

}  // namespace swarmfit::inline base
