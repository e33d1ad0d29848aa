// Limited-memory BFGS inside a box.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace swarmfit::minimization {

struct SmoothProblem {
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> ranges;  // the natural unit of each coordinate
  std::function<double(std::span<const double> x)> evaluate;
  // Only ever at the point last evaluated.
  std::function<void(std::span<const double> x, std::span<double> gradient)> differentiate;
  std::function<bool()> give_up;
};

// Improves x, never leaving the box. Returns how many of `evaluations` it used.
int quasi_newton(const SmoothProblem& problem, std::vector<double>& x, int evaluations);

}  // namespace swarmfit::minimization
