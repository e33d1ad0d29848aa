// Large allocations: a check of the machine's memory before one, and its pages after it.
#pragma once

#include <cstddef>
#include <string_view>
#include <thread>

namespace swarmfit::inline base {

// Throws MachineError if `bytes` would not fit, so that the user gets a message and not a killed
// process. The message starts with `what`.
void require_memory(double bytes, std::string_view what);

// Has another thread fetch the pages of reserved memory, which takes longer than filling them. It
// changes no byte, and stops when the returned thread is dropped.
[[nodiscard]] std::jthread fetch_pages(void* first, std::size_t bytes);

}  // namespace swarmfit::inline base
