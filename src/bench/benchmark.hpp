// Runs a whole benchmark.
#pragma once

#include "bench/findings.hpp"

namespace swarmfit::bench {

// Checks and times the job on its device, or on all devices if that is `auto`. Nothing may have
// used the GPU before, or the cold run would not be cold. `observer.warn` is told of each stage.
// After an interrupt it returns what was finished.
Findings run_benchmark(const Workload& workload, const Options& options,
                       const runtime::Observer& observer);

}  // namespace swarmfit::bench
