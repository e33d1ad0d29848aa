// A fit that has ended, opened again from its job and its rows, to ask more of it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/fit/analysis/listener.hpp"

namespace swarmfit::fit {

// In C order, with a curve along the first axis. NaN where there is no result.
struct CurveArray {
  std::vector<std::size_t> shape;
  std::vector<double> numbers;
};

// A variable's new values: one, or one for each point, or those for each curve in turn.
struct NewVariable {
  std::string name;
  CurveArray values;
};

// Its functions throw InputError.
class ReopenedFit {
 public:
  // The rows may be only the first of the job's. They must outlive it.
  ReopenedFit(CurveSource& source, FitOptions& options, Settings settings, const Table& rows);

  [[nodiscard]] const Setup& setup() const { return setup_; }

  // As (curves, points), with a further axis if there are several observables. Without any
  // variables the points are the data's. With `gives_band`, it has the band's half width in place
  // of the curve.
  [[nodiscard]] CurveArray predict(std::span<const NewVariable> variables, bool gives_band) const;
  // Likewise, for the rows of the data as they were given.
  [[nodiscard]] CurveArray residuals() const;
  // As (curves, free parameters, free parameters).
  [[nodiscard]] CurveArray covariance() const;
  void tell(const CurveListener& listener) const;

 private:
  void check_costs() const;
  // It fills each solved curve's part of a new array.
  [[nodiscard]] CurveArray for_each_curve(
      std::vector<std::size_t> shape,
      const std::function<void(const CurveFit&, std::span<double>)>& fill) const;
  [[nodiscard]] std::vector<std::size_t> shape_for(std::size_t points) const;
  [[nodiscard]] CurveArray at_data(
      const std::function<double(const Comparison&, std::size_t)>& cell, bool has_band) const;
  [[nodiscard]] const CurveArray* values_for(std::size_t variable,
                                             std::span<const NewVariable> variables) const;

  const Table& rows_;
  Setup setup_;
  std::shared_ptr<const Samples> samples_;
  std::vector<double> coordinates_;
  std::vector<CurveFit> fits_;
  std::unique_ptr<const Analyst> analyst_;
};

}  // namespace swarmfit::fit
