// The swarm of minima in plain scalar C++, one particle after another.
#pragma once

#include "backends/minima_backend.hpp"

namespace swarmfit::backends::reference {

std::unique_ptr<MinimaBackend> make_minima_backend(const MeritProblem& problem,
                                                   Precision precision);

}  // namespace swarmfit::backends::reference
