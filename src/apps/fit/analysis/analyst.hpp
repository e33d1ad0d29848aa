// What follows from a fitted curve, on the host: its covariance, its residuals and derived values.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "apps/fit/analysis/predictor.hpp"

namespace swarmfit::fit {

struct CurveFit {
  const Samples* samples;
  std::size_t curve;
  std::span<const double> x;
  double cost;  // NaN if it was not solved
};

// What the noise is estimated from. An outlier raises Huber's cost without limit, so his estimate
// uses the residuals capped at the knee, and the share of them that lie inside it. Least squares is
// the case of an infinite knee.
struct Scatter {
  double points = 0;
  double unknowns = 0;
  double squares = 0;
  double weights = 0;
  double inside = 0;

  void add(const Scatter& other);
  [[nodiscard]] double variance() const;
};

// What all the curves of a shared fit say together.
struct Pool {
  Triangle shared;
  Scatter scatter;
};

// A curve's data beside the model. `y` and the prediction have each observable in turn.
struct Comparison {
  std::vector<std::size_t> places;
  std::vector<std::vector<double>> variables;
  std::vector<double> y;  // NaN at a gap
  Prediction model;       // its sigmas are also those that the data give, or else 1
};

// Any thread may use it, unless the model is a caller's function.
class Analyst {
 public:
  explicit Analyst(const Setup& setup, std::shared_ptr<const Pool> pool = nullptr);

  [[nodiscard]] const Setup& setup() const { return setup_; }

  [[nodiscard]] Pool pool_of(std::span<const CurveFit> fits) const;
  // For a shared fit: fills in the variances of a record.
  void write_variances(const CurveFit& fit, std::span<double> record) const;

  [[nodiscard]] Verdict verdict(const CurveFit& fit) const;
  [[nodiscard]] Errors errors(const CurveFit& fit) const;
  // Each derived value, and its standard error.
  void derive(const CurveFit& fit, std::span<double> results) const;

  // With a band, if there are errors. `with_gaps` adds the places that have no y.
  [[nodiscard]] Comparison compare(const CurveFit& fit, const Errors* errors = nullptr,
                                   bool with_gaps = false) const;
  // A model that spans the curve takes no more points than the longest curve has.
  [[nodiscard]] Prediction predict(const CurveFit& fit,
                                   std::span<const std::vector<double>> variables,
                                   std::size_t count, const Errors* errors) const;

 private:
  struct Residuals {
    Scatter scatter;
    double far = 0;  // the points that miss by many sigmas
    double r2 = 0;
  };

  [[nodiscard]] Residuals residuals(const CurveFit& fit) const;
  [[nodiscard]] Scatter scatter(const CurveFit& fit) const;
  [[nodiscard]] Triangle pooled(const Triangle& own) const;

  const Setup& setup_;
  std::shared_ptr<const Pool> pool_;
  std::vector<int> order_;  // the local coordinates that can move, and then the shared ones
  Predictor plain_;
  Predictor with_band_;
};

}  // namespace swarmfit::fit
