#include "backends/curve_lines.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace swarmfit::backends {
namespace {

// With a size that the compiler knows, small matrices take half the time. 0 is any size.
template <int kSize>
struct HostModel {
  const FitPolish& settings;
  const CurveLines& lines;
  const double* shared;
  const double* row;

  [[nodiscard]] int size() const { return kSize > 0 ? kSize : settings.parameters(); }
  [[nodiscard]] int searched() const { return settings.searched; }
  double normal(const double* x, double* matrix) const {
    return lines.evaluate({x, shared, row}, matrix, nullptr);
  }
};

template <int kSize>
void polish_sized(const Problem& problem, const CurveLines& lines, const double* row,
                  std::vector<double>& memory, int evaluations, double* record) {
  const HostModel<kSize> model{problem.fit_polish.value(), lines, problem.constants.data(), row};
  fit::Polisher(model, memory.data() + problem.form.dimensions)
      .run(model.settings.bounds.data(), row, memory.data(), evaluations, record);
}

}  // namespace

template <class Real>
void polish_curve(const Problem& problem, const CurveLines& lines, const double* row,
                  const Real* leader, int evaluations, double* record) {
  static constexpr std::array kBySize{polish_sized<0>, polish_sized<0>, polish_sized<2>,
                                      polish_sized<3>, polish_sized<4>, polish_sized<5>,
                                      polish_sized<6>};
  const int size = problem.fit_polish.value().parameters();
  thread_local std::vector<double> memory;
  memory.resize(problem.form.dimensions + fit::scratch_size(size));
  std::copy_n(leader, problem.form.dimensions, memory.begin());
  kBySize.at(size < std::ssize(kBySize) ? size : 0)(problem, lines, row, memory, evaluations,
                                                    record);
}

template void polish_curve(const Problem&, const CurveLines&, const double*, const float*, int,
                           double*);
template void polish_curve(const Problem&, const CurveLines&, const double*, const double*, int,
                           double*);

}  // namespace swarmfit::backends
