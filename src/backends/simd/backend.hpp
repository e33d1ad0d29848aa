// The fast CPU back end: a particle in each SIMD lane, and threads across swarms or inside one.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "backends/backend.hpp"
#include "backends/simd/kernels.hpp"

namespace swarmfit::backends::simd {

// The instruction sets that this CPU runs, the widest first.
std::vector<const Kernels*> available_kernels();

// For batches of at most `rows`.
std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t rows,
                                      const Kernels& kernels = *available_kernels().front());

}  // namespace swarmfit::backends::simd
