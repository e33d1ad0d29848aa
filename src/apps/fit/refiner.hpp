// A second polish, on the host, for the few curves that need one: those of which a row held only a
// sample, and those whose parameters are too nearly collinear for the normal equations. It runs
// Levenberg-Marquardt on all points, with steps from a QR factorization, which keeps twice the
// digits.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/fit/polish.hpp"
#include "apps/fit/samples.hpp"

namespace swarmfit::fit {

// Beyond this variance inflation, the normal equations leave a variance with few correct digits.
inline constexpr double kMostTrustedInflation = 1e7;

// Whether rounding in the model would show in the first four digits of this cost.
inline bool is_all_but_exact(double cost, const Summary& summary) {
  return rounding_noise(cost, summary.rounding_cost) > 1e-4 * cost;
}

class Refiner {
 public:
  Refiner(const Plan& plan, const Samples& samples, const Layout& layout, const CurveLines& lines);

  // Rewrites the record, and returns how many of the evaluations it used. A parameter that the
  // others can wholly replace gets an infinite variance. `extended` computes the model in long
  // double, slowly.
  int refine(std::size_t curve, int evaluations, bool extended, std::span<double> record);

 private:
  // The R of [J r], row after row.
  using Triangle = std::vector<double>;

  // Returns the cost at x, and leaves the R there in `trial_triangle_`.
  double factor_at(std::span<const double> x);
  // Returns how many of the evaluations it used.
  int search_without_slope(int parameter, std::span<double> x, double& cost, int evaluations);
  void evaluate_extended(std::span<const double> x);
  [[nodiscard]] Triangle damped(double damping, const std::vector<bool>& held) const;
  // Returns the gain that it promises.
  double step_from(std::span<const double> x, double damping, std::vector<double>& trial) const;
  void write_variances(std::span<double> variances) const;
  [[nodiscard]] double product(int i, int j) const;

  const Plan& plan_;
  const Samples& samples_;
  const Layout& layout_;
  const CurveLines& lines_;
  const std::vector<Bounds>& bounds_;
  int size_;
  std::size_t curve_ = 0;
  bool extended_ = false;
  std::vector<std::size_t> places_;
  std::vector<double> row_;
  std::vector<double> block_;
  Triangle triangle_;  // at the current point
  Triangle trial_triangle_;
};

}  // namespace swarmfit::fit
