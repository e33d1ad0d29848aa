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

}  // namespace

// The program, a product for each data point and entry of the normal equations, and their
// factorization. All of it is in float64 and only part of it is vectorized.
double CurvePolish::work(const Problem& problem) const {
  constexpr double kSlowdown = 3;
  const double size = parameters() + 1;
  return kSlowdown * (lines.compiled.work + size * size * (problem.form.terms + 150 + 5 * size));
}

CpuPolisher CurvePolish::on_cpu(const Problem& problem,
                                const backends::simd::Kernels* kernels) const {
  constexpr std::array kBySize{sized_polisher<0>, sized_polisher<0>, sized_polisher<2>,
                               sized_polisher<3>, sized_polisher<4>, sized_polisher<5>,
                               sized_polisher<6>};
  return kBySize.at(parameters() < std::ssize(kBySize) ? parameters() : 0)(
      *this, std::make_shared<CurveLines>(lines, problem.constants.data(), kernels));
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
  const auto& [compiled, terms, stride, columns, function] = program_;
  std::vector<double> completed;
  if (function) {
    completed = function->complete(x, row, columns > 1 && (normal != nullptr || lines != nullptr));
    row = completed.data();
  }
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
