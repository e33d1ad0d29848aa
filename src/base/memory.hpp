// A check of the machine's memory before a large allocation.
#pragma once

#include <string_view>

namespace swarmfit::inline base {

// Throws MachineError if `bytes` would not fit, so that the user gets a message and not a killed
// process. The message starts with `what`.
void require_memory(double bytes, std::string_view what);

}  // namespace swarmfit::inline base
