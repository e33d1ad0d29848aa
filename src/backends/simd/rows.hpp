// The search of rows on the CPU: a task in each SIMD lane of each thread.
#pragma once

#include "backends/row_backend.hpp"
#include "backends/simd/backend.hpp"

namespace swarmfit::backends::simd {

std::unique_ptr<RowBackend> make_row_backend(const MeritProblem& problem, int threads,
                                             const Kernels& kernels = *available_kernels().front());

}  // namespace swarmfit::backends::simd
