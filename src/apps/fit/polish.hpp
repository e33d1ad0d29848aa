// A fit's polish (portable/models/fit_polish.hpp), as each back end runs it.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "apps/fit/equations.hpp"
#include "cuda/polisher.hpp"
#include "formula/bytecode.hpp"
#include "problem/plan.hpp"

namespace swarmfit::fit {

class FunctionModel;

// A program that writes lines, with a number for each data point, `stride` apart.
struct LinesProgram {
  [[nodiscard]] int count() const {
    return static_cast<int>(compiled.program->last_loop().outputs.size());
  }

  Compiled compiled;
  int terms;
  int stride;
  int columns;  // one for each slope, and one more
  std::shared_ptr<const FunctionModel> function;
  // Null unless the model has differential equations, whose rows have this layout.
  std::shared_ptr<const Equations> equations;
  Layout layout;
  bool is_likelihood;
};

class CurvePolish final : public RowPolish {
 public:
  CurvePolish(LinesProgram lines, std::vector<Bounds> bounds, int searched)
      : lines(std::move(lines)), bounds(std::move(bounds)), searched(searched) {}

  [[nodiscard]] int parameters() const { return static_cast<int>(bounds.size()); }
  [[nodiscard]] gpu::FitProgram for_gpu() const;

  [[nodiscard]] std::size_t record_size() const override { return fit::record_size(parameters()); }
  [[nodiscard]] double work(const Problem& problem) const override;
  [[nodiscard]] CpuPolisher on_cpu(const Problem& problem,
                                   const backends::simd::Kernels* kernels) const override;
  [[nodiscard]] GpuPolisher on_gpu(const Problem& problem, const gpu::Gpu& gpu,
                                   std::size_t capacity) const override {
    return gpu::make_curve_polisher(problem, for_gpu(), gpu, capacity);
  }

  LinesProgram lines;  // each of a data point's rows of [J r], and then its cost
  std::vector<Bounds> bounds;
  int searched;  // the swarm searches the first so many parameters, and the others are linear
};

// The problem must be a fit's.
inline const CurvePolish& polish_of(const Problem& problem) {
  return dynamic_cast<const CurvePolish&>(*problem.polish);
}

// Runs a program of lines on the CPU. The constants must outlive it.
class CurveLines {
 public:
  // As bytecode with these kernels, or in the reference's interpreter if they are null.
  CurveLines(LinesProgram program, const double* constants, const backends::simd::Kernels* kernels);
  // With the widest kernels, unless the device is the reference.
  CurveLines(LinesProgram program, const double* constants, Device device);
  CurveLines(const CurveLines&) = delete;
  CurveLines& operator=(const CurveLines&) = delete;

  [[nodiscard]] const LinesProgram& program() const { return program_; }

  // Returns the sum of the last line at x, which for a polish is the cost. Unless they are null, it
  // writes the lower triangle of [J r]' [J r] to `normal`, and all the lines to `lines`. Any thread
  // may call it.
  double evaluate(const double* x, const double* row, double* normal, double* lines) const;
  // The same in two parts, for differential equations.
  void solve(const double* x, const double* row, ode::Grade grade,
             std::vector<double>& completed) const;
  double evaluate_completed(const double* x, const double* row, double* normal,
                            double* lines) const;

 private:
  LinesProgram program_;
  const double* constants_;
  const backends::simd::Kernels* kernels_;
  std::optional<formula::Bytecode> bytecode_;
  formula::Code code_{};
};

}  // namespace swarmfit::fit
