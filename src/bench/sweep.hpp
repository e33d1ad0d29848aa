// Finds the size from which a GPU beats the CPU.
#pragma once

#include "bench/findings.hpp"

namespace swarmfit::bench {

// Times the job at growing sizes, on all the CPU's cores and on the first GPU, if they passed their
// checks. Fills in `findings.sweep` as it goes.
void sweep(const Workload& workload, Findings& findings, const runtime::Observer& observer);

}  // namespace swarmfit::bench
