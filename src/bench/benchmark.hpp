#pragma once

#include "bench/findings.hpp"

namespace swarmfit::bench {

// Checks and times the job on its device, or on all if that is `auto`. For the cold run to be cold,
// nothing may have touched the GPU before. `observer.warn` hears of each stage. An interrupt
// returns what was finished.
Findings run_benchmark(const Workload& workload, const Options& options,
                       const search::Observer& observer);

}  // namespace swarmfit::bench
