// Levenberg-Marquardt inside a box, written for a team: one thread, one thread with SIMD lanes, or
// a warp. Every member runs the same control flow, and vectors live in memory that all can see.
//
//   team.each(n, f)              f(i) for every i below n
//   team.sum(n, f)               the sum of f(i), known to all
//   Team::pitch(n)               numbers from one column to the next in a matrix of order n
//   team.factor(matrix, n)       Cholesky in place, from the lower triangle; false if it fails
//   team.substitute(matrix, n, b)   solves with that factor, in place
//
// A problem has the number of parameters as `size()`, and:
//
//   cost(x)                 the cost at a trial point
//   accept(x, cost)         the point last costed is now current; returns its cost, possibly anew
//   linearize(x, normal)    the lower triangle of [J r]^T [J r], in size() + 1 lines of that length
//   negligible()            a gain that is not worth another step
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline methods {

// In a narrow valley even slight damping hides the gain along it. `kThorough` tries a step with
// none before it gives up.
template <class Team, class Problem, bool kThorough = false>
class LevenbergMarquardt {
 public:
  SWARMFIT_MATH static constexpr int scratch_size(int parameters) {
    return (parameters + 1) * (parameters + 1) + parameters * (Team::pitch(parameters) + 3);
  }

  SWARMFIT_MATH LevenbergMarquardt(Team& team, Problem& problem, const double* lower,
                                   const double* upper, double* scratch)
      : team_(team),
        problem_(problem),
        size_(problem.size()),
        lower_(lower),
        upper_(upper),
        factor_(scratch),
        step_(factor_ + size_ * Team::pitch(size_)),
        trial_(step_ + size_),
        free_(trial_ + size_),
        normal_(free_ + size_) {}

  // Improves x with at most `evaluations` trial points, counts them off, and returns the cost.
  // The normal equations are left as they are at the final x.
  SWARMFIT_MATH double minimize(double* x, int& evaluations) {
    double cost = 0;
    double damping = kFirstDamping;
    bool may_undamp = false;
    for (bool first = true;; first = false) {
      if (first) {
        team_.each(size_, [&](int i) { trial_[i] = x[i]; });
      } else if (evaluations <= 0) {
        return cost;
      } else if (!propose(x, damping)) {
        if (!kThorough || !may_undamp) return cost;
        may_undamp = false;
        damping = kLeastDamping;
        continue;
      }
      const double trial_cost = problem_.cost(trial_);
      evaluations -= first ? 0 : 1;
      if (first || trial_cost < cost) {
        team_.each(size_, [&](int i) { x[i] = trial_[i]; });
        cost = problem_.accept(x, trial_cost);
        problem_.linearize(x, normal_);
        may_undamp = damping > 10 * kLeastDamping;
        damping = greater(damping / 10, kLeastDamping);
      } else {
        may_undamp = false;
        damping = kThorough ? greater(damping * 10, square_root(damping) / 100)
                            : greater(damping * 10, kFirstDamping);
      }
    }
  }

  // Prepares `inverse_column`. False if the data leave some direction wholly open.
  SWARMFIT_MATH bool factor_undamped() {
    team_.each(size_, [&](int i) { free_[i] = lower_[i] < upper_[i] ? 1 : 0; });
    return factor(kLeastDamping);
  }

  // A column of (J^T J)^-1, the covariance in units of the noise's variance.
  SWARMFIT_MATH const double* inverse_column(int parameter) {
    team_.each(size_, [&](int i) { step_[i] = i == parameter ? free_[i] : 0; });
    team_.substitute(factor_, size_, step_);
    return step_;
  }

  // A diagonal entry of J^T J.
  [[nodiscard]] SWARMFIT_MATH double curvature(int i) const { return normal_[i * (size_ + 2)]; }

 private:
  static constexpr double kFirstDamping = 1e-4;
  static constexpr double kLeastDamping = 1e-13;
  static constexpr double kMostDamping = 1e12;

  [[nodiscard]] SWARMFIT_MATH double gradient(int i) const {
    return normal_[size_ * (size_ + 1) + i];
  }

  // Sets the next trial point. False once no step promises a gain.
  SWARMFIT_MATH bool propose(const double* x, double& damping) {
    // A parameter that presses against its bound stays there for this step.
    team_.each(size_, [&](int i) {
      const bool held = gradient(i) > 0 ? x[i] <= lower_[i] : x[i] >= upper_[i];
      free_[i] = held ? 0 : 1;
      step_[i] = held ? 0 : -gradient(i);
    });
    while (!factor(damping)) {
      damping *= 100;
      if (damping > kMostDamping) return false;
    }
    team_.substitute(factor_, size_, step_);
    const double gain = team_.sum(size_, [&](int i) {
      trial_[i] = clamp(x[i] + step_[i], lower_[i], upper_[i]);
      return -gradient(i) * step_[i];
    });
    return gain > problem_.negligible();
  }

  SWARMFIT_MATH bool factor(double damping) {
    team_.each(size_, [&](int i) {
      const double* source = normal_ + i * (size_ + 1);
      const int pitch = Team::pitch(size_);
      const double is_free = free_[i];
      for (int j = 0; j < i; ++j) factor_[j * pitch + i] = source[j] * is_free * free_[j];
      factor_[i * pitch + i] =
          is_free > 0 && source[i] > 0 ? source[i] * (1 + damping) : kLeastDamping;
    });
    return team_.factor(factor_, size_);
  }

  Team& team_;
  Problem& problem_;
  int size_;
  const double* lower_;
  const double* upper_;
  double* factor_;
  double* step_;
  double* trial_;
  double* free_;  // 1 or 0
  double* normal_;
};

}  // namespace swarmfit::inline methods
