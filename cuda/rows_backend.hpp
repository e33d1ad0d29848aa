// The search of rows on a GPU.
#pragma once

#include "backends/row_backend.hpp"

namespace swarmfit::gpu {

// The teams suit the problem, unless `lanes` is given. Throws MachineError if there is no such GPU
// or no compiler.
std::unique_ptr<backends::RowBackend> make_row_backend(const MeritProblem& problem, int index,
                                                       int lanes = 0);

}  // namespace swarmfit::gpu
