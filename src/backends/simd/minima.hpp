// The swarm of minima on the CPU: a particle in each SIMD lane, and idle threads take packs of
// them.
#pragma once

#include "backends/minima_backend.hpp"
#include "backends/simd/backend.hpp"

namespace swarmfit::backends::simd {

std::unique_ptr<MinimaBackend> make_minima_backend(
    const MeritProblem& problem, Precision precision,
    const Kernels& kernels = *available_kernels().front());

}  // namespace swarmfit::backends::simd
