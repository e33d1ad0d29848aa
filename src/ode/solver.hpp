// Integrates differential equations on the host.
#pragma once

#include <deque>
#include <vector>

#include "backends/simd/assembled.hpp"
#include "backends/simd/backend.hpp"
#include "formula/bytecode.hpp"
#include "ode/programs.hpp"

namespace swarmfit::ode {

class Solver {
 public:
  // One problem. The result has `Programs::lines`, each with a number for each row, `stride` apart.
  struct Task {
    const double* x;
    const double* constants;
    Schedule schedule;
    Accuracy accuracy;
    double* lines;
  };

  explicit Solver(Programs programs);

  [[nodiscard]] const Programs& programs() const { return programs_; }
  // Roughly the arithmetic operations of a usual solution.
  [[nodiscard]] double work() const;

  // A SIMD lane takes a direction. Without kernels, the reference takes one after the other. If the
  // solution fails, it returns false and every state is NaN. Any thread may call it.
  bool solve(const Task& task, const backends::simd::Kernels* kernels) const;

 private:
  class Machine;

  Programs programs_;
  std::deque<formula::Bytecode> bytecodes_;
  const backends::simd::Kernels* best_ = backends::simd::available_kernels().front();
  std::deque<backends::simd::Assembled> assembled_;  // for those kernels
};

}  // namespace swarmfit::ode
