// The Levenberg-Marquardt method for least squares inside a box (Levenberg, 1944; Marquardt, 1963).
//
// `LevenbergMarquardt` is the method itself: when to accept a step, how much to damp the next, and
// when to stop. Solving for a step is separate, because there are two ways to do it. The kernels
// use `NormalEquations` below, and apps/fit/refiner.cpp uses a QR factorization.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline methods {

// A damping is the share by which the diagonal of J'J is raised. It falls tenfold after a success.
// After a failure it rises tenfold, and at least to `least_after_failure`.
struct QuickDamping {
  static constexpr double kFirst = 1e-4;
  static constexpr double kLeast = 1e-13;  // keeps a Cholesky factorization clear of rounding
  static constexpr bool kEndsUndamped = false;

  SWARMFIT_MATH static double least_after_failure(double /*damping*/) { return kFirst; }
};

// For narrow valleys, where even slight damping hides the gain along the floor. It climbs back
// toward the first damping in stages, and tries an undamped step before it gives up.
struct ThoroughDamping : QuickDamping {
  static constexpr bool kEndsUndamped = true;

  SWARMFIT_MATH static double least_after_failure(double damping) {
    return square_root(damping) / 100;
  }
};

// Plain state, with ask and tell. The caller owns the points and the derivatives:
//
//   do {
//     if (method.tell(cost at the trial)) move to the trial, and linearize there;
//   } while (method.ask(propose));
//
// The first trial is the starting point.
template <class Damping>
struct LevenbergMarquardt {
  double cost = 0;  // at the current point
  double damping = Damping::kFirst;
  bool started = false;
  bool may_undamp = false;

  // `propose(damping)` sets the trial point, and says whether it promises a gain worth trying. It
  // may raise the damping. Returns false once the method has converged.
  template <class Propose>
  SWARMFIT_MATH bool ask(const Propose& propose) {
    while (!propose(damping)) {
      if (!Damping::kEndsUndamped || !may_undamp) return false;
      may_undamp = false;
      damping = Damping::kLeast;
    }
    return true;
  }

  // Returns whether the trial becomes the current point.
  SWARMFIT_MATH bool tell(double trial_cost) {
    if (started && !(trial_cost < cost)) {
      may_undamp = false;
      damping = greater(damping * kChange, Damping::least_after_failure(damping));
      return false;
    }
    started = true;
    cost = trial_cost;
    may_undamp = damping > kChange * Damping::kLeast;
    damping = greater(damping / kChange, Damping::kLeast);
    return true;
  }

  static constexpr double kChange = 10;  // Marquardt's factor
};

// A parameter on a bound stays there for a step if the way down leads out of the box.
SWARMFIT_MATH bool presses_on_bound(double gradient, double x, double lower, double upper) {
  return gradient > 0 ? x <= lower : x >= upper;
}

// Steps from the normal equations, by a team: one thread, one thread with SIMD lanes, or a warp.
// All members run the same control flow. All state is in `scratch`, which they can all see.
//
//   Team::each(n, f)                f(i) for every i below n
//   Team::sum(n, f)                 the sum of f(i), known to all members
//   Team::pitch(n)                  numbers from one column to the next in a matrix of order n
//   Team::factor(matrix, n)         Cholesky in place, from the lower triangle; false if it fails
//   Team::substitute(matrix, n, b)  solves with that factor, in place
template <class Team>
class NormalEquations {
 public:
  SWARMFIT_MATH static constexpr int scratch_size(int parameters) {
    return (parameters + 1) * (parameters + 1) + parameters * (Team::pitch(parameters) + 3);
  }

  SWARMFIT_MATH NormalEquations(int parameters, const double* lower, const double* upper,
                                double* scratch)
      : size_(parameters),
        lower_(lower),
        upper_(upper),
        factor_(scratch),
        step_(factor_ + size_ * Team::pitch(size_)),
        trial_(step_ + size_),
        free_(trial_ + size_),
        normal_(free_ + size_) {}

  // The caller writes the lower triangle of [J r]' [J r] here, in square rows.
  [[nodiscard]] SWARMFIT_MATH double* matrix() const { return normal_; }
  [[nodiscard]] SWARMFIT_MATH double* trial() const { return trial_; }

  // Sets the trial point to a step from x, and returns whether it promises to gain more than
  // `negligible()`. It raises the damping until the equations can be solved.
  template <class Negligible>
  SWARMFIT_MATH bool propose(const double* x, double& damping, const Negligible& negligible) {
    Team::each(size_, [&](int i) {
      const bool held = presses_on_bound(gradient(i), x[i], lower_[i], upper_[i]);
      free_[i] = held ? 0 : 1;
      step_[i] = held ? 0 : -gradient(i);
    });
    while (!factor(damping)) {
      damping *= kRiseIfSingular;
      if (damping > kMostDamping) return false;
    }
    Team::substitute(factor_, size_, step_);
    const double gain = Team::sum(size_, [&](int i) {
      trial_[i] = clamp(x[i] + step_[i], lower_[i], upper_[i]);
      return -gradient(i) * step_[i];
    });
    return gain > negligible();
  }

  // The whole loop, for a problem that the team evaluates itself. It improves x with at most
  // `evaluations` further points, counts them off, and returns the cost. The equations are left as
  // they are at the final x.
  //
  //   problem.cost(trial)           the cost there
  //   problem.accept(x, cost)       the last trial is now current; returns its cost, maybe revised
  //   problem.linearize(x, matrix)  see `matrix`
  //   problem.negligible()          a gain that is not worth another step
  template <class Damping = QuickDamping, class LeastSquares>
  SWARMFIT_MATH double minimize(LeastSquares& problem, double* x, int& evaluations) {
    LevenbergMarquardt<Damping> method;
    const auto next_trial = [&](double& damping) {
      return propose(x, damping, [&] { return problem.negligible(); });
    };
    while (true) {
      if (!method.started) {
        Team::each(size_, [&](int i) { trial_[i] = x[i]; });
      } else if (evaluations <= 0 || !method.ask(next_trial)) {
        return method.cost;
      }
      const double cost = problem.cost(trial_);
      evaluations -= method.started ? 1 : 0;
      if (method.tell(cost)) {
        Team::each(size_, [&](int i) { x[i] = trial_[i]; });
        method.cost = problem.accept(x, cost);
        problem.linearize(x, normal_);
      }
    }
  }

  // Prepares `inverse_column`. False if the data leave some direction wholly undetermined.
  SWARMFIT_MATH bool factor_undamped() {
    Team::each(size_, [&](int i) { free_[i] = lower_[i] < upper_[i] ? 1 : 0; });
    return factor(QuickDamping::kLeast);
  }

  // A column of the inverse of J'J, which is the covariance in units of the noise's variance.
  SWARMFIT_MATH const double* inverse_column(int parameter) {
    Team::each(size_, [&](int i) { step_[i] = i == parameter ? free_[i] : 0; });
    Team::substitute(factor_, size_, step_);
    return step_;
  }

  // A diagonal entry of J'J.
  [[nodiscard]] SWARMFIT_MATH double curvature(int i) const { return normal_[i * (size_ + 2)]; }

 private:
  static constexpr double kRiseIfSingular = 100;
  static constexpr double kMostDamping = 1e12;  // equations that still fail hold no numbers

  [[nodiscard]] SWARMFIT_MATH double gradient(int i) const {
    return normal_[size_ * (size_ + 1) + i];
  }

  // A parameter that is held, or has no effect, keeps only a tiny diagonal entry.
  SWARMFIT_MATH bool factor(double damping) {
    Team::each(size_, [&](int i) {
      const double* source = normal_ + i * (size_ + 1);
      const int pitch = Team::pitch(size_);
      const double is_free = free_[i];
      for (int j = 0; j < i; ++j) factor_[j * pitch + i] = source[j] * is_free * free_[j];
      factor_[i * pitch + i] =
          is_free > 0 && source[i] > 0 ? source[i] * (1 + damping) : QuickDamping::kLeast;
    });
    return Team::factor(factor_, size_);
  }

  int size_;
  const double* lower_;
  const double* upper_;
  double* factor_;
  double* step_;
  double* trial_;
  double* free_;  // 1 for a parameter that may move, else 0
  double* normal_;
};

}  // namespace swarmfit::inline methods
