// From a curve's best record to what its user sees.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/fit/policy.hpp"
#include "apps/fit/setup.hpp"
#include "apps/fit/solver.hpp"
#include "problem/results.hpp"

namespace swarmfit::fit {

class Presenter {
 public:
  explicit Presenter(const Setup& setup);

  [[nodiscard]] std::vector<Column> columns() const;
  // In a row.
  [[nodiscard]] std::size_t numbers() const {
    return 4 + 2 * setup_.model.space().elements().size();
  }

  [[nodiscard]] Status write(std::size_t curve, std::span<const double> record,
                             const Standing& standing, std::span<double> numbers) const;
  [[nodiscard]] CurvePicture picture(std::size_t curve, std::span<const double> record,
                                     bool with_line = true) const;

 private:
  struct Verdict {
    double noise;  // what the variances are multiplied by
    bool fits_poorly;
  };

  [[nodiscard]] Verdict judge(std::size_t curve, std::span<const double> record) const;
  [[nodiscard]] Verdict judge_robustly(std::size_t curve, std::span<const double> record) const;

  const Setup& setup_;
  bool knows_noise_;
  formula::Program values_;
  formula::Program prediction_;
};

}  // namespace swarmfit::fit
