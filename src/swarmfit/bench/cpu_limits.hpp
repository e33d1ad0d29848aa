#pragma once

#include "swarmfit/core/limits.hpp"
#include "swarmfit/core/settings.hpp"

namespace swarmfit::bench {

// With the widest vectors that this CPU has. Throws MachineError if a loop's result is wrong.
Limits measure_cpu_limits(int threads, Precision precision);

}  // namespace swarmfit::bench
