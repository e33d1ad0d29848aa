// A team with a particle in each SIMD lane: see portable/methods/local_search.hpp.
#pragma once

#include "backends/simd/elementary.hpp"
#include "backends/simd/formula_kernels.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

template <class Real>
class PackOfParticles {
 public:
  using Number = Pack<Real>;
  using Vector = Number*;
  static constexpr int kParticles = Number::kLanes;

  SWARMFIT_MATH explicit PackOfParticles(const MeritPack<Real>& job)
      : point(static_cast<Number*>(job.scratch)),
        row(point + job.form.dimensions),
        results(row + job.form.row_size()),
        free_(results + job.form.result_size()),
        form_(job.form),
        axes_(job.axes),
        code_(*job.code) {}

  [[nodiscard]] SWARMFIT_MATH MeritForm form() const { return form_; }
  [[nodiscard]] SWARMFIT_MATH UnitAxis<Real> axis(int d) const { return axes_[d]; }
  [[nodiscard]] SWARMFIT_MATH static bool is_writer() { return true; }
  [[nodiscard]] SWARMFIT_MATH static Number sum(Number x) { return x; }
  [[nodiscard]] SWARMFIT_MATH static Number most(Number x) { return x; }

  // The scratch has room for `kDescentVectors` of these.
  SWARMFIT_MATH Vector zeros() {
    for (int d = 0; d < form_.dimensions; ++d) *free_++ = Real(0);
    return free_ - form_.dimensions;
  }

  SWARMFIT_MATH void each(const auto& f) const {
    for (int d = 0, end = form_.dimensions; d < end; ++d) f(d, d);
  }
  SWARMFIT_MATH static void share(int count, const auto& f) {
    for (int i = 0; i < count; ++i) f(i);
  }
  SWARMFIT_MATH static void each_positive(Number x, const auto& f) {
    for (unsigned lanes = lanes_below(Number(Real(0)), x); lanes != 0; lanes &= lanes - 1) {
      f(__builtin_ctz(lanes));
    }
  }

  SWARMFIT_MATH void evaluate() {
    for (int i = 0, end = form_.result_size(); i < end; ++i) results[i] = Real(0);
    run_on_packs<Real>(code_, point, row, results);
  }

  Vector point;
  Vector row;
  Vector results;

 private:
  Number* free_;
  MeritForm form_;
  const UnitAxis<Real>* axes_;
  const formula::Code& code_;
};

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
