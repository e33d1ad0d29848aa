// The polish of a curve on the CPU, and the model that it evaluates there.
#include "apps/fit/polish.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "apps/fit/function_model.hpp"
#include "backends/simd/backend.hpp"

namespace swarmfit::fit {
namespace {

// With a size that the compiler knows, small matrices take half the time. 0 stands for any size.
template <int kSize>
struct HostModel {
  const CurvePolish& polish;
  const CurveLines& lines;
  const double* row;

  [[nodiscard]] int size() const { return kSize > 0 ? kSize : polish.parameters(); }
  [[nodiscard]] int searched() const { return polish.searched; }
  double normal(const double* x, double* matrix) const {
    return lines.evaluate(x, row, matrix, nullptr);
  }
};

// All of it must be inlined for its loops to see that size.
template <int kSize>
__attribute__((flatten)) void polish_row(const HostModel<kSize>& model, const double* leader,
                                         int evaluations, double* record) {
  thread_local std::vector<double> scratch;
  scratch.resize(scratch_size(model.size()));
  Polisher(model, scratch.data())
      .run(model.polish.bounds.data(), model.row, leader, evaluations, record);
}

template <int kSize>
CpuPolisher sized_polisher(const CurvePolish& polish, const std::shared_ptr<CurveLines>& lines) {
  return
      [&polish, lines](const double* row, const double* leader, int evaluations, double* record) {
        polish_row<kSize>({polish, *lines, row}, leader, evaluations, record);
      };
}

struct HostEquations {
  const CurvePolish& polish;
  const CurveLines& lines;
  const double* row;
  std::vector<double>& completed;

  [[nodiscard]] int size() const { return polish.parameters(); }
  [[nodiscard]] int searched() const { return polish.searched; }
  [[nodiscard]] bool is_likelihood() const { return polish.lines.is_likelihood; }
  // A host runs its searches in turn, so its back end looks at the clock between them.
  static bool is_late() { return false; }
  void solve(const double* x, ode::Grade grade) const { lines.solve(x, row, grade, completed); }
  double misfit(const double* x, double* matrix) const {
    return lines.evaluate_completed(x, completed.data(), matrix, nullptr);
  }
};

CpuPolisher polisher_of_equations(const CurvePolish& polish,
                                  const std::shared_ptr<CurveLines>& lines) {
  return
      [&polish, lines](const double* row, const double* leader, int evaluations, double* record) {
        std::vector<double> completed;
        std::vector<double> scratch(scratch_size(polish.parameters()));
        const HostEquations model{polish, *lines, row, completed};
        Polisher(model, scratch.data()).run(polish.bounds.data(), row, leader, evaluations, record);
      };
}

}  // namespace

gpu::FitProgram CurvePolish::for_gpu() const {
  gpu::FitProgram program{lines.compiled.program.get(), bounds, searched, {}};
  if (const auto& equations = lines.equations) {
    const Layout& layout = lines.layout;
    program.equations = {{equations->solver().programs(),
                          {},
                          equations->roles().start,
                          equations->accuracy(),
                          equations->tally()},
                         layout.constant_offset(0),
                         layout.length_offset(),
                         layout.variable_offset(0),
                         layout.order_offset(),
                         lines.is_likelihood};
  }
  return program;
}

// The program, a product for each data point and entry of the normal equations, and their
// factorization. All of it is in float64 and only part of it is vectorized.
double CurvePolish::work(const Problem& problem) const {
  constexpr double kSlowdown = 3;
  const double size = parameters() + 1;
  const double of_equations = lines.equations ? lines.equations->solver().work() : 0;
  return of_equations +
         kSlowdown * (lines.compiled.work + size * size * (problem.form.terms + 150 + 5 * size));
}

CpuPolisher CurvePolish::on_cpu(const Problem& problem,
                                const backends::simd::Kernels* kernels) const {
  constexpr std::array kBySize{sized_polisher<0>, sized_polisher<0>, sized_polisher<2>,
                               sized_polisher<3>, sized_polisher<4>, sized_polisher<5>,
                               sized_polisher<6>};
  const auto on_host = std::make_shared<CurveLines>(lines, problem.constants.data(), kernels);
  if (lines.equations) return polisher_of_equations(*this, on_host);
  return kBySize.at(parameters() < std::ssize(kBySize) ? parameters() : 0)(*this, on_host);
}

CurveLines::CurveLines(LinesProgram program, const double* constants,
                       const backends::simd::Kernels* kernels)
    : program_(std::move(program)), constants_(constants), kernels_(kernels) {
  if (kernels != nullptr)
    code_ = bytecode_.emplace(*program_.compiled.program, formula::Outputs::in_registers).code();
}

CurveLines::CurveLines(LinesProgram program, const double* constants, Device device)
    : CurveLines(std::move(program), constants,
                 device.kind == DeviceKind::reference
                     ? nullptr
                     : backends::simd::available_kernels().front()) {}

__attribute__((noinline)) double CurveLines::evaluate(const double* x, const double* row,
                                                      double* normal, double* lines) const {
  if (!program_.function && !program_.equations) return evaluate_completed(x, row, normal, lines);
  const bool with_slopes = program_.columns > 1 && (normal != nullptr || lines != nullptr);
  std::vector<double> completed;
  if (const auto& equations = program_.equations) {
    equations->complete(x, row, program_.layout, with_slopes, equations->accuracy(), kernels_,
                        completed);
  } else {
    completed = program_.function->complete(x, row, with_slopes);
  }
  return evaluate_completed(x, completed.data(), normal, lines);
}

void CurveLines::solve(const double* x, const double* row, ode::Grade grade,
                       std::vector<double>& completed) const {
  const ode::Accuracy exact = program_.equations->accuracy();
  program_.equations->complete(x, row, program_.layout, true, exact.of(grade), kernels_, completed);
}

double CurveLines::evaluate_completed(const double* x, const double* row, double* normal,
                                      double* lines) const {
  const Compiled& compiled = program_.compiled;
  const int terms = program_.terms;
  const int stride = program_.stride;
  const int columns = program_.columns;
  if (kernels_ != nullptr) {
    return kernels_->fit_lines({&code_, x, constants_, row, columns}, normal, lines, stride);
  }
  const int last = program_.count() - 1;
  std::vector<double> own(static_cast<std::size_t>(last + 1) * stride);
  formula::interpret<double>(*compiled.program, {x, constants_, row}, own.data());
  if (lines != nullptr) std::ranges::copy(own, lines);
  const auto line = [&](int i) { return own.begin() + i * program_.stride; };
  for (int i = 0; normal != nullptr && i < columns; ++i) {
    for (int j = 0; j <= i; ++j) {
      double sum = 0;
      for (int first = 0; first < last; first += columns) {
        sum = std::inner_product(line(first + i), line(first + i) + terms, line(first + j), sum);
      }
      normal[i * columns + j] = sum;
    }
  }
  return std::accumulate(line(last), line(last) + terms, 0.0);
}

}  // namespace swarmfit::fit
