// The entry points of the swarm of minima, for the table of kernels of the same instruction set.
#pragma once

#include "backends/simd/kernels.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

void run_epoch(const MinimaJob<float>& job);
void run_epoch(const MinimaJob<double>& job);

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
