// The states that a minimum's formula reads at given times, as in central(24). They are appended to
// the row, after its one number, and the formula loads them from there.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "formula/space.hpp"
#include "ode/solver.hpp"
#include "problem/plan.hpp"

namespace swarmfit::minimization {

class Readings {
 public:
  // Throws InputError and formula::TooLarge.
  Readings(const formula::FormulaProblem& stated, const formula::Space& space, Device device);

  // A scope in which the problem's formulas read the row. It has the parameters.
  [[nodiscard]] formula::Scope scope_in(formula::Graph& graph, const formula::Space& space) const;
  // The same pieces, with the slopes that a row `with_slopes` has.
  [[nodiscard]] std::vector<formula::Expr> with_slopes(std::span<const formula::Expr> pieces) const;
  [[nodiscard]] int row_size(bool with_slopes) const;

  // Any thread may call it.
  [[nodiscard]] std::vector<double> row_at(const double* x, double first, bool with_slopes) const;
  [[nodiscard]] const std::shared_ptr<const Integration>& integration() const {
    return integration_;
  }
  [[nodiscard]] double work() const { return values_->work(); }

 private:
  [[nodiscard]] int place_of(int line, double time) const;

  formula::States states_;
  const backends::simd::Kernels* kernels_;
  std::shared_ptr<const Integration> integration_;
  std::unique_ptr<const ode::Solver> with_slopes_;
  std::unique_ptr<const ode::Solver> values_;
};

}  // namespace swarmfit::minimization
