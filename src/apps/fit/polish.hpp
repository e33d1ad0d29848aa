// A fit's polish (portable/models/fit_polish.hpp), as each back end runs it.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "cuda/polisher.hpp"
#include "formula/bytecode.hpp"
#include "problem/plan.hpp"

namespace swarmfit::fit {

class CurvePolish final : public RowPolish {
 public:
  CurvePolish(Compiled lines, std::vector<Bounds> bounds, int searched)
      : lines(std::move(lines)), bounds(std::move(bounds)), searched(searched) {}

  [[nodiscard]] int parameters() const { return static_cast<int>(bounds.size()); }
  [[nodiscard]] gpu::FitProgram for_gpu() const { return {lines.program.get(), bounds, searched}; }

  [[nodiscard]] std::size_t record_size() const override { return fit::record_size(parameters()); }
  [[nodiscard]] double work(const Problem& problem) const override;
  [[nodiscard]] CpuPolisher on_cpu(const Problem& problem,
                                   const backends::simd::Kernels* kernels) const override;
  [[nodiscard]] GpuPolisher on_gpu(const Problem& problem, const gpu::Gpu& gpu,
                                   std::size_t capacity) const override {
    return gpu::make_curve_polisher(problem, for_gpu(), gpu, capacity);
  }

  Compiled lines;  // for each data point: its row of the Jacobian J, its residual r and its cost
  std::vector<Bounds> bounds;
  int searched;  // the swarm searches the first so many parameters, and the others are linear
};

// The problem must be a fit's.
inline const CurvePolish& polish_of(const Problem& problem) {
  return dynamic_cast<const CurvePolish&>(*problem.polish);
}

// Runs `CurvePolish::lines` on the CPU. The problem must outlive it.
class CurveLines {
 public:
  // As bytecode with these kernels, or in the reference's interpreter if they are null.
  CurveLines(const Problem& problem, const backends::simd::Kernels* kernels);
  // With the widest kernels, unless the plan's device is the reference.
  explicit CurveLines(const Plan& plan);
  CurveLines(const CurveLines&) = delete;
  CurveLines& operator=(const CurveLines&) = delete;

  // Returns the cost at x. Unless they are null, it writes the lower triangle of [J r]' [J r] to
  // `normal`, and J's columns, r and each point's cost to `lines`, the form's stride apart.
  // Any thread may call it.
  double evaluate(const double* x, const double* row, double* normal, double* lines) const;

 private:
  const Problem& problem_;
  const CurvePolish& polish_;
  const backends::simd::Kernels* kernels_;
  std::optional<formula::Bytecode> bytecode_;
  formula::Code code_{};
};

}  // namespace swarmfit::fit
