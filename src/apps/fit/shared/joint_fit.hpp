// Levenberg-Marquardt for curves that share parameters, in a time that grows in line with them.
//
// It steps only in the shared coordinates. At each trial, every curve first finds its own local
// ones, as in variable projection. What its triangle then leaves for the shared columns is its part
// of the Schur complement, and these parts add up to the equations of the next step.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "apps/fit/analysis/analyst.hpp"

namespace swarmfit::fit {

class JointFit {
 public:
  // Each curve starts at x, which has all coordinates. The first two must outlive it.
  JointFit(const Setup& setup, const Samples& samples, std::vector<std::size_t> curves,
           std::span<const double> x);

  [[nodiscard]] std::size_t count() const { return curves_.size(); }
  [[nodiscard]] const std::vector<std::size_t>& curves() const { return curves_; }
  [[nodiscard]] std::size_t curve(std::size_t i) const { return curves_[i]; }
  [[nodiscard]] std::span<double> x(std::size_t i) { return state_.x_of(i); }
  [[nodiscard]] CurveFit fit(std::size_t i) const;
  [[nodiscard]] std::int64_t evaluations(std::size_t i) const { return evaluations_[i]; }

  // A curve whose cost is NaN is left out. Any other number lets it take part in the next descent.
  void set_cost(std::size_t i, double cost) { state_.costs[i] = cost; }
  [[nodiscard]] std::size_t left_out() const;
  // Of the curves that take part.
  [[nodiscard]] double cost() const;
  [[nodiscard]] Summary summary() const;

  // It leaves out a curve whose cost is not finite at the start, and all if the constraints cannot
  // be met. `goes_on` is asked between steps, on the calling thread.
  void descend(int threads, const std::function<bool()>& goes_on);

 private:
  struct State {
    std::size_t size;
    std::vector<double> x;
    std::vector<double> costs;

    std::span<double> x_of(std::size_t i) { return std::span(x).subspan(i * size, size); }
  };

  struct Sum {
    Triangle shared;
    double merit = 0;  // the cost and the walls' penalty
    double negligible = 0;
    bool is_feasible = true;
    bool has_active_wall = false;
  };

  // With a stiffness, it starts a round of the multipliers.
  Sum fit_locals(State& state, double stiffness, int threads);
  void add_curve(State& state, std::size_t i, double stiffness, Sum& sum);

  const Setup* setup_;
  const Samples* samples_;
  std::vector<std::size_t> curves_;
  std::vector<Bounds> local_bounds_;  // in which the shared coordinates cannot move
  State state_;
  std::vector<Multipliers> multipliers_;
  std::vector<std::int64_t> evaluations_;
};

}  // namespace swarmfit::fit
