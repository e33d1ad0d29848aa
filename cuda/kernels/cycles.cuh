// Splits one thread's time into the phases of an iteration. Switched off, it compiles to nothing.
#pragma once

#include "cuda/kernels/batch.hpp"

namespace swarmfit::gpu {

template <bool kOn>
class CycleCounter {
 public:
  __device__ CycleCounter() {
    if constexpr (kOn) last_ = clock64();
  }

  // The cycles since the last lap belong to `phase`, waiting included.
  __device__ __forceinline__ void lap(Phase phase) {
    if constexpr (kOn) {
      const Index now = clock64();
      counts_[phase] += now - last_;
      counts_[kIterations] += phase == kReduce ? 1 : 0;
      last_ = now;
    }
  }

  __device__ __forceinline__ void add_to(Cycles* total) const {
    if (!kOn || blockIdx.x != 0 || threadIdx.x != 0) return;
    SWARMFIT_UNROLL
    for (int i = 0; i <= kIterations; ++i) (*total)[i] += counts_[i];
  }

 private:
  Index last_ = 0;
  Cycles counts_{};
};

}  // namespace swarmfit::gpu
