// What the host and the kernels of the swarm of minima and of rows both know.
#pragma once

#include "portable/methods/minima.hpp"
#include "portable/methods/rows.hpp"

namespace swarmfit::gpu {

// So many coordinates of a lane, times the descent's vectors, just fit in a thread's registers.
inline constexpr int kMostSlotsInRegisters = 16;

// The kernel is compiled for these.
struct MinimaShape {
  MeritForm form;
  int lanes;       // of a particle: a power of two, up to a warp
  int threads;     // of a block
  int memory;      // the numbers that the formula needs for one particle
  bool is_shared;  // if not, a lone lane has them in local memory, and a team in global memory

  [[nodiscard]] SWARMFIT_MATH constexpr int slots() const {
    return (form.dimensions + lanes - 1) / lanes;
  }
  [[nodiscard]] SWARMFIT_MATH constexpr int teams() const { return threads / lanes; }
  // From one of a particle's numbers to its next.
  [[nodiscard]] SWARMFIT_MATH constexpr int pitch() const { return lanes == 1 ? 1 : 32 / lanes; }
};

// A job's numbers are all here, so that new ones need no new kernel.
template <class Real>
struct MeritData {
  const UnitAxis<Real>* axes;
  const Real* table;
  const int* places;  // see jit/merit_source.hpp
};

template <class Real>
struct MinimaLaunch {
  MeritData<Real> data;
  MinimaRules rules;
  Population last;
  Population next;
  Real* spill;
};

template <class Real>
struct RowsLaunch {
  MeritData<Real> data;
  RowBatch batch;
  int* taken;  // counts the tasks that teams have taken
  Real* spill;
};

}  // namespace swarmfit::gpu
