// From a curve's best record to what its user sees.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/fit/result_table.hpp"
#include "apps/fit/setup.hpp"
#include "apps/fit/solver.hpp"
#include "problem/effort.hpp"

namespace swarmfit::fit {

class Presenter {
 public:
  explicit Presenter(const Setup& setup);

  // The names of the parameters' elements, for `curve_results`.
  [[nodiscard]] const std::vector<std::string>& parameters() const { return parameters_; }

  void describe(const Samples& samples, std::size_t curve, std::span<const double> record,
                const Effort& effort, CurveRow& row) const;
  [[nodiscard]] CurvePicture picture(const Samples& samples, std::size_t curve,
                                     std::span<const double> record, bool with_line = true) const;

 private:
  [[nodiscard]] Status estimate(const Samples& samples, std::size_t curve,
                                std::span<const double> record, CurveRow& row) const;

  const Setup& setup_;
  std::vector<std::string> parameters_;
  formula::Program values_;
  formula::Program prediction_;
};

}  // namespace swarmfit::fit
