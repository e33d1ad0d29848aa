// The polish of a curve on the host: Levenberg-Marquardt on all its points, with steps from a QR
// factorization. It serves the curves that a back end's polish cannot finish. Those have
// constraints or shared parameters, or a row held only a sample of them, or their parameters are
// too nearly collinear for the normal equations.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "apps/fit/setup.hpp"

namespace swarmfit::fit {

// Beyond this variance inflation, the normal equations leave a variance with few correct digits.
inline constexpr double kMostTrustedInflation = 1e7;

// Whether rounding in the model would show in the first four digits of this cost.
inline bool is_all_but_exact(double cost, const Summary& summary) {
  return rounding_noise(cost, summary.rounding_cost) > 1e-4 * cost;
}

// For a start that may be far from the minimum. It tries a Gauss-Newton step, but damps at once if
// that fails.
struct CautiousDamping {
  static constexpr double kFirst = 1e-30;
  static constexpr double kLeast = kFirst;
  static constexpr bool kEndsUndamped = true;

  static double least_after_failure(double damping) { return damping < 1e-20 ? 1e-4 : 0; }
};

class Refiner {
 public:
  // `extended` computes the model in long double, slowly.
  Refiner(const Setup& setup, const Samples& samples, std::size_t curve, bool extended = false);

  // From now on, it takes no step once this is raised.
  void heed(const std::atomic<bool>* interrupt) { interrupt_ = interrupt; }

  // Rewrites the record, and returns how many of the evaluations it used. The cost is infinite if
  // the constraints are not met.
  int refine(int evaluations, std::span<double> record);

  // The steps of that, for a fit of many curves. Each but the first works at the point moved to.
  void move_to(std::span<const double> x);
  // A coordinate whose bounds are `discrete` stays. Returns how many evaluations it used.
  template <class Damping = CautiousDamping>
  int descend(std::span<double> x, std::span<const Bounds> bounds, const Multipliers& multipliers,
              int evaluations);
  void renew(Multipliers& multipliers, double stiffness) const {
    multipliers.renew(here_.constraints, here_.data, setup_.bounds(), stiffness);
  }

  [[nodiscard]] double cost() const { return here_.cost; }
  [[nodiscard]] const Triangle& data() const { return here_.data; }
  [[nodiscard]] std::vector<Wall> walls(const Multipliers& multipliers) const {
    return multipliers.walls(here_.constraints);
  }
  [[nodiscard]] bool is_feasible() const;
  // What determines the parameters: the data, and the equalities. An inequality counts no more than
  // a bound does.
  [[nodiscard]] Triangle information() const;
  // Writes the variances that the information gives, and their inflation.
  void write_variances(const Triangle& information, std::span<double> record) const;
  // The gain that is not worth another step.
  [[nodiscard]] double negligible() const;

 private:
  struct Linearization {
    double cost = 0;
    Triangle data;
    std::vector<Wall> constraints;
  };

  [[nodiscard]] bool is_interrupted() const { return interrupt_ != nullptr && *interrupt_; }
  Linearization linearize(std::span<const double> x);
  void evaluate_extended(std::span<const double> x);
  // Returns how many of the evaluations it used.
  int search_without_slope(int parameter, std::span<double> x, int evaluations);

  const Setup& setup_;
  const Samples& samples_;
  std::size_t curve_;
  bool extended_;
  int size_;
  std::vector<std::size_t> places_;
  std::vector<double> row_;
  std::vector<double> block_;
  Linearization here_;
  const std::atomic<bool>* interrupt_ = nullptr;
};

}  // namespace swarmfit::fit
