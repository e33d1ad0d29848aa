// Runs a whole benchmark, and writes what it found.
#pragma once

#include "bench/findings.hpp"

namespace swarmfit::bench {

// Checks and times the job on its device, or on all devices if that is `auto`. Nothing may have
// used the GPU before, or the cold run would not be cold. `observer.warn` is told of each stage.
// After an interrupt it returns what was finished.
Findings run_benchmark(const Workload& workload, const Options& options,
                       const runtime::Observer& observer);

// Its last stage finds the size from which a GPU beats the CPU. It times the job at growing sizes,
// on all the CPU's cores and on the first GPU, and fills in `findings.sweep` as it goes.
void sweep(const Workload& workload, Findings& findings, const runtime::Observer& observer);

std::string to_text(const Findings& findings);
std::string to_json(const Findings& findings, const std::string& version);
std::string to_html(const Findings& findings, const std::string& version);

}  // namespace swarmfit::bench
