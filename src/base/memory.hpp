#pragma once

#include <string_view>

namespace swarmfit::inline base {

// Refuses at once what would otherwise run the machine out of memory. Throws MachineError, whose
// message starts with `what`.
void require_memory(double bytes, std::string_view what);

}  // namespace swarmfit::inline base
