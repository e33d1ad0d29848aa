// The fitted curve, and its band, at any values of the variables.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/fit/setup.hpp"

namespace swarmfit::fit {

// The uncertainty of a curve's coordinates, to first order.
struct Errors {
  // The covariance is this matrix times its transpose. A row is a coordinate.
  std::vector<double> root;
  // For each coordinate, the variance that it would have if all others were known.
  std::vector<double> alone;
  double quantile = 0;  // so many standard errors are a 95% interval

  // Of a function with these slopes, `stride` apart. NaN if the data do not determine it.
  [[nodiscard]] double standard_error(const double* slopes, std::size_t stride = 1) const;
};

// Each has all the points of one observable, and then those of the next.
struct Prediction {
  std::vector<double> values;
  std::vector<double> sigmas;       // if they are fitted
  std::vector<double> half_widths;  // of the 95% band, if it was asked for
};

// For differential equations, whose states at new times depend on the curve's own doses and inputs.
// It puts the curve's rows before the new ones. A variable that has no values yet is the curve's
// own, and any other replaces that.
void add_own_rows(const Model& model, const Samples& samples, std::size_t curve,
                  std::vector<std::vector<double>>& variables);

class Predictor {
 public:
  // A model that spans the curve takes at most so many points. Throws InputError.
  Predictor(const Setup& setup, std::size_t points, bool has_band);

  // Each variable has `count` values, or none if only a fitted sigma reads it. `errors` is for the
  // band. Any thread may call it.
  [[nodiscard]] Prediction predict(std::span<const double> x, std::span<const double> constants,
                                   std::span<const std::vector<double>> variables,
                                   std::size_t count, const Errors* errors) const;

 private:
  Layout layout_;
  CurveLines lines_;
};

}  // namespace swarmfit::fit
