// The swarm of minima on a GPU, with a kernel that the caller has chosen.
#pragma once

#include "cuda/backend.hpp"
#include "cuda/jit/merit_source.hpp"

namespace swarmfit::gpu {

std::unique_ptr<backends::MinimaBackend> make_minima_backend(const MeritProblem& problem,
                                                             const MeritKernel& kernel, int index);

}  // namespace swarmfit::gpu
