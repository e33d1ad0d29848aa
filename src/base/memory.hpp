// Large allocations: a check of the machine's memory before one, and its pages after it.
#pragma once

#include <cstddef>
#include <string_view>

namespace swarmfit::inline base {

// Throws MachineError if `bytes` would not fit, so that the user gets a message and not a killed
// process. The message starts with `what`.
void require_memory(double bytes, std::string_view what);

// Keeps the allocator from giving a chunk's arrays back to the system just before the next chunk
// needs them. A library must not set the allocator's options, so this only does what any program
// may.
void keep_freed_blocks();

inline constexpr std::size_t kHugePageBytes = 2 << 20;

// For a large block that nothing has touched yet. A huge page comes far sooner than its small ones.
void prefer_huge_pages(void* first, std::size_t bytes);

}  // namespace swarmfit::inline base
