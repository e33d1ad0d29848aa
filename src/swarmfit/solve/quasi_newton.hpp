// The polish for objectives that are no sum of squares: limited-memory BFGS inside a box.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace swarmfit {

struct SmoothProblem {
  std::span<const double> lower;
  std::span<const double> upper;
  // Returns the cost and writes the gradient.
  std::function<double(std::span<const double> x, std::span<double> gradient)> evaluate;
  std::function<bool()> give_up;
};

// Improves x, never leaving the box. Returns how many of `evaluations` it used.
int quasi_newton(const SmoothProblem& problem, std::vector<double>& x, int evaluations);

}  // namespace swarmfit
