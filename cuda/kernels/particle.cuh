// A particle in the registers of `lanes` neighbouring threads, each of which owns whole quads.
// `Job` names `Real`, the `CostFunction` and a constant `shape()`, and has the tables that the
// shape inlines as `interval(d)` and `constants()`.
#pragma once

#include "cuda/kernels/batch.hpp"
#include "cuda/kernels/shape.hpp"
#include "cuda/kernels/team.cuh"

namespace swarmfit::gpu {

// One thread's share of a point.
template <class Job>
struct Slice {
  using Real = typename Job::Real;
  static constexpr int kLanes = Job::shape().lanes;
  static constexpr int kQuads = Job::shape().quads_per_lane();
  static constexpr int kSize = kQuads * kQuad;
  static constexpr int kDimensions = Job::shape().form.dimensions;

  Array<Real, kSize> values{};

  __device__ Real& operator[](int i) { return values[i]; }
  __device__ Real operator[](int i) const { return values[i]; }

  __device__ static int lane() { return Team<kLanes>::lane(); }
  __device__ static int dimension(int i) {
    return (i / kQuad * kLanes + lane()) * kQuad + i % kQuad;
  }
  __device__ static bool exists(int i) { return dimension(i) < kDimensions; }

  // Points that are a whole number of quads apart move 16 bytes at a time.
  template <int kPitch>
  __device__ __forceinline__ void load(const Real* points, Index which) {
    using Unit = UnitFor<kPitch>;
    SWARMFIT_UNROLL
    for (int i = 0; i < kSize; i += Unit::kCount) {
      if (!exists(i)) continue;
      const Unit unit = *reinterpret_cast<const Unit*>(points + which * kPitch + dimension(i));
      SWARMFIT_UNROLL
      for (int k = 0; k < Unit::kCount; ++k) values[i + k] = unit.values[k];
    }
  }

  template <int kPitch>
  __device__ __forceinline__ void store(Real* points, Index which) const {
    using Unit = UnitFor<kPitch>;
    SWARMFIT_UNROLL
    for (int i = 0; i < kSize; i += Unit::kCount) {
      Unit unit;
      SWARMFIT_UNROLL
      for (int k = 0; k < Unit::kCount; ++k) unit.values[k] = values[i + k];
      if (exists(i)) *reinterpret_cast<Unit*>(points + which * kPitch + dimension(i)) = unit;
    }
  }

 private:
  template <int kBytes>
  struct alignas(kBytes) Aligned {
    static constexpr int kCount = kBytes / sizeof(Real);
    Array<Real, kCount> values;
  };
  template <int kPitch>
  using UnitFor = Aligned<kPitch % kQuad == 0 ? 16 : sizeof(Real)>;
};

template <class Job>
class Particle {
 public:
  using Real = typename Job::Real;
  using Point = Slice<Job>;
  using Draws = Array<Array<Uint32, kQuad>, Point::kQuads>;
  static constexpr int kPitch = Job::shape().pitch;

  Point position;
  Point velocity;
  Point best;
  Real best_cost = 0;

  __device__ __forceinline__ explicit Particle(const Batch<Real>& batch) {
    SWARMFIT_UNROLL
    for (int i = 0; i < Point::kSize; ++i) {
      const int d = min(Point::dimension(i), Point::kDimensions - 1);
      if constexpr (Job::shape().inlines_intervals()) {
        intervals_[i] = Job::interval(d);
      } else {
        intervals_[i] = batch.intervals[Job::shape().same_intervals ? 0 : d];
      }
    }
  }

  // `at_best` promises that the position is the best point, which then need not be read.
  __device__ __forceinline__ void load(const Batch<Real>& batch, Index which,
                                       bool at_best = false) {
    position.template load<kPitch>(batch.position, which);
    velocity.template load<kPitch>(batch.velocity, which);
    best_cost = batch.best_cost[which];
    if (!at_best) best.template load<kPitch>(batch.best, which);
    SWARMFIT_UNROLL
    for (int i = 0; i < kMoved; ++i) best[i] = select(at_best, position[i], best[i]);
  }

  __device__ __forceinline__ void store_motion(const Batch<Real>& batch, Index which) const {
    position.template store<kPitch>(batch.position, which);
    velocity.template store<kPitch>(batch.velocity, which);
  }

  __device__ __forceinline__ void store_best(const Batch<Real>& batch, Index which) const {
    best.template store<kPitch>(batch.best, which);
    if (Point::lane() == 0) batch.best_cost[which] = best_cost;
  }

  __device__ __forceinline__ static Draws draws(const Stream& stream, Uint32 number,
                                                int iteration) {
    Draws words;
    SWARMFIT_UNROLL
    for (int j = 0; j < Point::kQuads; ++j) {
      words[j] = draw(stream, number, j * Point::kLanes + Point::lane(), round_of(iteration));
    }
    return words;
  }

  __device__ __forceinline__ void follow(const Motion<Real>& motion, int iteration,
                                         const Draws& words, const Point& guide) {
    const Real inertia = motion.inertia(iteration);
    SWARMFIT_UNROLL
    for (int i = 0; i < kMoved; ++i) {
      const auto next =
          move<Real>(motion, inertia, Job::shape().boundary, intervals_[i],
                     {position[i], velocity[i]}, best[i], guide[i], words[i / kQuad][i % kQuad]);
      position[i] = next.position;
      velocity[i] = next.velocity;
    }
  }

  // Whether the position has become the particle's best.
  __device__ __forceinline__ bool remember(Real cost) {
    const bool improved = improves(cost, best_cost);
    best_cost = select(improved, cost, best_cost);
    SWARMFIT_UNROLL
    for (int i = 0; i < kMoved; ++i) best[i] = select(improved, position[i], best[i]);
    return improved;
  }

 private:
  // All lanes run the same code, so some of them move padding, which nothing reads.
  static constexpr int kMoved = Point::kLanes == 1 ? Point::kDimensions : Point::kSize;

  Array<Interval<Real>, Point::kSize> intervals_;
};

}  // namespace swarmfit::gpu
