// A team of one thread for one particle: see portable/methods/local_search.hpp.
#pragma once

#include <algorithm>
#include <vector>

#include "formula/program.hpp"
#include "problem/merit_problem.hpp"

namespace swarmfit::backends::reference {

template <class Real>
class LoneParticle {
 public:
  using Number = Real;
  using Vector = std::vector<Real>;
  static constexpr int kParticles = 1;

  explicit LoneParticle(const MeritProblem& problem)
      : point(problem.form.dimensions),
        row(problem.form.row_size()),
        results(problem.form.result_size()),
        problem_(problem),
        axes_(problem.unit_axes<Real>()) {}

  [[nodiscard]] MeritForm form() const { return problem_.form; }
  [[nodiscard]] UnitAxis<Real> axis(int d) const { return axes_[d]; }
  [[nodiscard]] Vector zeros() const { return Vector(point.size()); }
  [[nodiscard]] static bool is_writer() { return true; }
  [[nodiscard]] static Real sum(Real x) { return x; }
  [[nodiscard]] static Real most(Real x) { return x; }

  void each(const auto& f) const {
    for (int d = 0; d < form().dimensions; ++d) f(d, d);
  }
  static void share(int count, const auto& f) {
    for (int i = 0; i < count; ++i) f(i);
  }
  static void each_positive(Real x, const auto& f) {
    if (x > 0) f(0);
  }

  void evaluate() {
    std::ranges::fill(results, 0);
    formula::interpret<Real>(*problem_.merit.program, {point.data(), nullptr, row.data()},
                             results.data());
  }

  Vector point;
  Vector row;
  Vector results;

 private:
  const MeritProblem& problem_;
  std::vector<UnitAxis<Real>> axes_;
};

}  // namespace swarmfit::backends::reference
