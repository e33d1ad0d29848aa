// What a kernel that is compiled for one job knows at compile time. jit/layout.hpp chooses it.
#pragma once

#include "cuda/kernels/batch.hpp"

namespace swarmfit::gpu {

enum class Kernel : unsigned char {
  general,  // precompiled, a thread for each particle-dimension: takes every job
  block,    // whole swarms in the registers of a block
  grid,     // one swarm in the registers of all blocks
  stream,   // one swarm that passes through the registers of all blocks every iteration
};

struct Shape {
  Kernel kernel;
  Form form;
  Topology topology;
  Boundary boundary;
  int pitch;
  int particles;  // known to the block kernel only
  int lanes;      // threads that share a particle: up to a warp
  int threads;    // in a block
  int swarms;     // in a block
  bool same_intervals;
  bool elementwise;
  bool gathers;  // the objective follows lists of indices, so the point must be in memory
  bool counts_cycles;

  // A particle's lanes are a team. A team never straddles two warps.
  [[nodiscard]] SWARMFIT_MATH constexpr int teams() const {
    return threads / kWarp * (kWarp / lanes);
  }
  [[nodiscard]] SWARMFIT_MATH constexpr int quads_per_lane() const {
    return (quads_in(form.dimensions) + lanes - 1) / lanes;
  }
  [[nodiscard]] SWARMFIT_MATH constexpr int terms_per_lane() const {
    return (form.terms + lanes - 1) / lanes;
  }

  // A particle in shared memory. An odd number of quads keeps neighbours in different banks.
  [[nodiscard]] SWARMFIT_MATH constexpr int shared_pitch() const {
    return kQuad * (quads_in(form.dimensions) | 1);
  }

  // The parts of a block's shared memory, in numbers. Each is a whole number of quads.
  [[nodiscard]] SWARMFIT_MATH constexpr int shared_stages() const {
    return lanes > 1 && !elementwise ? teams() * shared_pitch() : 0;
  }
  [[nodiscard]] SWARMFIT_MATH constexpr int shared_bests() const {
    return swarms * particles * shared_pitch();
  }
  [[nodiscard]] SWARMFIT_MATH constexpr int shared_costs() const {
    return kQuad * quads_in(particles);
  }
  [[nodiscard]] SWARMFIT_MATH constexpr int shared_size() const {
    if (kernel != Kernel::block) return shared_stages();
    return shared_stages() + 2 * shared_bests() + swarms * (2 * shared_costs() + form.row_size());
  }

  // A table whose entries all threads of a warp read together is written into the source. Its
  // numbers then become operands, which saves a large batch a sixth of its instructions.
  [[nodiscard]] SWARMFIT_MATH constexpr bool inlines_intervals() const {
    return lanes == 1 && !same_intervals;
  }
  [[nodiscard]] SWARMFIT_MATH constexpr bool inlines_constants() const {
    return lanes == 1 && form.constants > 0 && form.constants * form.stride <= 1024;
  }
};

}  // namespace swarmfit::gpu
