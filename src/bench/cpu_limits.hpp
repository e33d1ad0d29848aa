// Measures the CPU's memory bandwidth and its peak rate of multiply-adds.
#pragma once

#include "backends/limits.hpp"
#include "problem/settings.hpp"

namespace swarmfit::bench {

// Uses the widest vectors that this CPU has. Throws MachineError if a loop's result is wrong.
backends::Limits measure_cpu_limits(int threads, Precision precision);

}  // namespace swarmfit::bench
