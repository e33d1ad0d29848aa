// The swarm of minima in one kernel. A team of neighbouring lanes holds a particle, with the
// descent's vectors in registers and the formula's memory in shared memory. Each team proposes,
// descends and compares at its own pace: see portable/methods/minima_epoch.hpp.
#pragma once

#include "cuda/kernels/minima_launch.hpp"
#include "portable/methods/minima_epoch.hpp"
#include "portable/numeric/operations.hpp"

namespace swarmfit::gpu {

// A search in float32 can do with the hardware's approximations.
template <Op kOp, class Real>
__device__ __forceinline__ Real search_operate(Real a, Real b, Real c) {
  if constexpr (sizeof(Real) == 4 && kOp == Op::divide) {
    return __fdividef(a, b);
  } else if constexpr (sizeof(Real) == 4 && kOp == Op::sqrt) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(a));
    return a;
  } else {
    return operate<kOp>(a, b, c);
  }
}

// The lanes of a team make every decision for themselves, so they need the same bits. The rounded
// forms keep the compiler from fusing a lane's own part into the sum.
template <Op kOp, int kLanes, class Real>
__device__ __forceinline__ Real across_lanes(Real x) {
  SWARMFIT_UNROLL
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    const Real other = __shfl_xor_sync(0xFFFFFFFFU, x, distance);
    if constexpr (kOp == Op::add) {
      x = sizeof(Real) == 4 ? __fadd_rn(x, other) : static_cast<Real>(__dadd_rn(x, other));
    } else {
      x = operate<kOp>(x, other, x);
    }
  }
  return x;
}

// One team's numbers. Those of the teams in a warp are interleaved, which spreads them over the
// banks of shared memory.
template <class Real, int kPitch>
struct Interleaved {
  Real* first;

  __device__ Real& operator[](int i) const { return first[i * kPitch]; }
  __device__ Interleaved operator+(int i) const { return {first + i * kPitch}; }
};

// `Merit` is generated for the job: see jit/merit_source.cpp.
template <class Merit>
class LaneTeam {
  static constexpr MinimaShape kShape = Merit::shape();
  static constexpr int kLanes = kShape.lanes;
  static constexpr int kSlots = kShape.slots();
  static constexpr int kDimensions = kShape.form.dimensions;

 public:
  using Number = typename Merit::Real;
  using Vector = Array<Number, kShape.slots()>;
  using Memory = Interleaved<Number, kShape.pitch()>;
  static constexpr int kParticles = 1;

  __device__ LaneTeam(const MeritData<Number>& data, Number* memory)
      : point{memory},
        row(point + kDimensions),
        results(row + form().row_size()),
        data_(data),
        lane_(static_cast<int>(threadIdx.x % kLanes)) {}

  __device__ static constexpr MeritForm form() { return Merit::shape().form; }
  __device__ UnitAxis<Number> axis(int d) const {
    const UnitAxis<Number>* source = data_.axes + d;
    return {__ldg(&source->lower), __ldg(&source->upper), __ldg(&source->period)};
  }
  __device__ static Vector zeros() { return {}; }
  __device__ bool is_writer() const { return lane_ == 0; }
  __device__ static Number sum(Number x) { return across_lanes<Op::add, kLanes>(x); }

  // For sizes, which are never negative and so have the order of their bits.
  __device__ static Number most(Number x) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(Number) == 4 && kLanes == 32) {
      return __int_as_float(__reduce_max_sync(0xFFFFFFFFU, __float_as_int(x)));
    }
#endif
    SWARMFIT_UNROLL
    for (int distance = kLanes / 2; distance > 0; distance /= 2) {
      x = fmax(x, __shfl_xor_sync(0xFFFFFFFFU, x, distance));
    }
    return x;
  }

  // Registers can be indexed only in an unrolled loop. Longer vectors go to local memory.
  template <class F>
  __device__ __forceinline__ void each(const F& f) const {
#pragma unroll(kSlots <= kMostSlotsInRegisters ? kMostSlotsInRegisters : 1)
    for (int slot = 0; slot < kSlots; ++slot) {
      const int d = slot * kLanes + lane_;
      if (slot < kDimensions / kLanes || d < kDimensions) f(slot, d);
    }
  }

  // A lone lane may have its memory in registers too. That needs a loop whose bound is a constant.
  template <class F>
  __device__ __forceinline__ void share(int count, const F& f) const {
    if (kLanes == 1 && count <= kMostSlotsInRegisters) {
      SWARMFIT_UNROLL
      for (int i = 0; i < kMostSlotsInRegisters; ++i) {
        if (i < count) f(i);
      }
      return;
    }
#pragma unroll 1
    for (int i = lane_; i < count; i += kLanes) f(i);
  }

  template <class F>
  __device__ __forceinline__ static void each_positive(Number x, const F& f) {
    meet();
    if (x > 0) f(0);
    meet();
  }

  __device__ __forceinline__ void evaluate() {
    each([&](int, int d) { results[d] = 0; });
    share(form().result_size() - kDimensions, [&](int i) { results[kDimensions + i] = 0; });
    meet();
    Merit::run(data_, lane_, point, row, results, results + form().result_size());
    meet();
  }

  Memory point;
  Memory row;
  Memory results;

 private:
  __device__ static void meet() {
    if constexpr (kLanes > 1) __syncwarp();
  }

  const MeritData<Number>& data_;
  int lane_;
};

// Calls `f` with this thread's team.
template <class Merit, class F>
__device__ __forceinline__ void with_team(const MeritData<typename Merit::Real>& data,
                                          typename Merit::Real* spill, const F& f) {
  using Real = typename Merit::Real;
  constexpr MinimaShape kShape = Merit::shape();
  extern __shared__ double shared_memory[];
  Array<Real, kShape.lanes == 1 ? kShape.memory : 1> own_memory;

  const int team = static_cast<int>(threadIdx.x) / kShape.lanes;
  Real* memory = own_memory.items;
  if constexpr (kShape.lanes > 1) {
    memory = kShape.is_shared ? reinterpret_cast<Real*>(shared_memory)
                              : spill + 1LL * blockIdx.x * kShape.teams() * kShape.memory;
    memory += team / kShape.pitch() * kShape.pitch() * kShape.memory + team % kShape.pitch();
  }
  LaneTeam<Merit> lanes(data, memory);
  f(lanes);
}

template <class Merit>
__device__ __forceinline__ void run_minima(const MinimaLaunch<typename Merit::Real>& launch) {
  constexpr int kTeams = Merit::shape().teams();
  const int team = static_cast<int>(threadIdx.x) / Merit::shape().lanes;
  with_team<Merit>(launch.data, launch.spill, [&](LaneTeam<Merit>& lanes) {
    for (int first = blockIdx.x * kTeams; first < launch.rules.particles;
         first += gridDim.x * kTeams) {
      MinimaEpoch(lanes, launch.rules, launch.last, launch.next, first + team).run();
    }
  });
}

}  // namespace swarmfit::gpu
