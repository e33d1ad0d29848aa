// The objective for a particle in registers. Its lanes share out the terms.
#pragma once

#include "cuda/kernels/particle.cuh"
#include "cuda/kernels/team.cuh"

namespace swarmfit::gpu {

template <class Job>
class Evaluator {
 public:
  using Real = typename Job::Real;
  using CostFunction = typename Job::CostFunction;
  using Point = Slice<Job>;

  // `row` must be readable by now. `stage` is shared memory for one point, the same for all lanes.
  __device__ __forceinline__ Evaluator(const Batch<Real>& batch, const Real* row, Real* stage)
      : constants_(batch.constants), row_(row), stage_(stage) {
    if constexpr (Job::shape().inlines_constants()) constants_ = Job::constants();
    if constexpr (kKeepsTerms) {
      constexpr Form kForm = Job::shape().form;
      SWARMFIT_UNROLL
      for (int k = 0; k < kTerms; ++k) {
        const int i = term_of(k);
        SWARMFIT_UNROLL
        for (int line = 0; line < kLines; ++line) {
          kept_[k * kLines + line] =
              line < kForm.constants ? constants(i)[line] : observed(i)[line - kForm.constants];
        }
      }
    }
  }

  __device__ __forceinline__ Real operator()(const Point& position) const {
    if constexpr (CostFunction::kElementwise) {
      return own_dimensions(position);
    } else if constexpr (kLanes == 1 && Job::shape().gathers) {
      // Only this copy has to leave the registers.
      Array<Real, Point::kDimensions> copy;
      SWARMFIT_UNROLL
      for (int d = 0; d < Point::kDimensions; ++d) copy[d] = position[d];
      return shared_terms(static_cast<const Real*>(copy.items));
    } else if constexpr (kLanes == 1) {
      return shared_terms(position);
    } else {
      __syncwarp();
      position.template store<kQuad>(stage_, 0);
      __syncwarp();
      return shared_terms(static_cast<const Real*>(__builtin_assume_aligned(stage_, 16)));
    }
  }

 private:
  static constexpr int kLanes = Point::kLanes;
  static constexpr int kTerms = Job::shape().terms_per_lane();
  static constexpr int kLines = Job::shape().form.constants + Job::shape().form.observations;
  // A lane with few terms keeps their data in registers.
  static constexpr bool kKeepsTerms = kLanes > 1 && kLines > 0 &&
                                      kTerms * kLines * sizeof(Real) <= 320;
  // Registers can only be indexed in an unrolled loop, but a long one overflows the code cache.
  // A point that is gathered from is in memory anyway.
  static constexpr bool kIsShort = kTerms <= (CostFunction::kHasTables ? 8 : 256);
  static constexpr int kUnroll = kKeepsTerms || (kIsShort && !Job::shape().gathers) ? kTerms : 4;

  // A point of which a term reads only the one coordinate that this thread holds.
  struct Only {
    Real value;

    __device__ Real operator[](int /*dimension*/) const { return value; }
  };

  // Lanes past the last term repeat it, and their result is dropped.
  __device__ static int term_of(int k) {
    return min(k * kLanes + Point::lane(), Job::shape().form.terms - 1);
  }

  __device__ Strided<Real> constants(int i) const {
    return {constants_ + i, Job::shape().form.stride};
  }
  __device__ Strided<Real> observed(int i) const {
    return {row_ + Job::shape().form.header + i, Job::shape().form.stride};
  }

  __device__ __forceinline__ Real own_dimensions(const Point& position) const {
    constexpr Form kForm = Job::shape().form;
    const CostFunction objective(kForm, row_, position);
    typename CostFunction::Tally tally;
    SWARMFIT_UNROLL
    for (int i = 0; i < Point::kSize; ++i) {
      const auto term = objective.term(Only{position[i]}, Point::dimension(i));
      if (Point::exists(i)) tally.add(term);
    }
    return Team<kLanes>::total(tally,
                               [&](const auto& sum) { return objective.finish(position, sum); });
  }

  template <class X>
  __device__ __forceinline__ Real shared_terms(const X& x) const {
    constexpr Form kForm = Job::shape().form;
    const CostFunction objective(kForm, row_, x);
    typename CostFunction::Tally tally;
#pragma unroll kUnroll
    for (int k = 0; k < kTerms; ++k) {
      const int i = kLanes == 1 ? k : term_of(k);
      typename CostFunction::Tally term;
      if constexpr (kKeepsTerms) {
        const Real* kept = &kept_[k * kLines];
        term =
            objective.term(x, i, Strided<Real>{kept, 1}, Strided<Real>{kept + kForm.constants, 1});
      } else {
        term = objective.term(x, i, constants(i), observed(i));
      }
      if (k * kLanes + Point::lane() < kForm.terms) tally.add(term);
    }
    return Team<kLanes>::total(tally, [&](const auto& sum) { return objective.finish(x, sum); });
  }

  const Real* constants_;
  const Real* row_;
  Real* stage_;
  Array<Real, kKeepsTerms ? kTerms * kLines : 1> kept_;
};

}  // namespace swarmfit::gpu
