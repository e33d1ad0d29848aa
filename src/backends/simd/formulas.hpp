// Evaluates a formula with the SIMD bytecode machine, for methods that run on the host.
#pragma once

#include <span>

#include "backends/simd/backend.hpp"
#include "formula/bytecode.hpp"

namespace swarmfit::backends::simd {

// A program with one output, at many points.
class FormulaCosts {
 public:
  explicit FormulaCosts(const formula::Program& program,
                        const Kernels& kernels = *available_kernels().front());

  // The points follow each other, one for each cost. Any thread may call it.
  void evaluate(std::span<const double> points, const double* row, std::span<double> costs) const;

 private:
  formula::Bytecode bytecode_;
  const Kernels& kernels_;
};

}  // namespace swarmfit::backends::simd
