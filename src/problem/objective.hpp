// The one type for something to minimize, as the host sees it: a formula, a test function or a
// black box. It computes in float64, and in the coordinates of the search.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "problem/merit_problem.hpp"
#include "problem/plan.hpp"
#include "problem/solution.hpp"

namespace swarmfit::inline problem {

// A point as its user sees it.
struct Reading {
  std::vector<double> values;
  bool at_bound = false;
};

class Objective {
 public:
  // Its value must be 0, or else at most 0. `scale` is its usual size in the box.
  struct Constraint {
    bool is_equality;
    double scale;
    std::size_t origin;
  };

  virtual ~Objective() = default;

  // For a back end: what to compute, and on which row of data. An equality holds there within
  // `looseness` times its scale, since a swarm cannot move along a band as thin as the tolerance.
  [[nodiscard]] virtual Problem problem() const = 0;
  [[nodiscard]] virtual std::vector<double> row(double looseness) const = 0;
  // The fitness is the one number that a swarm orders points by: the cost if a point is feasible,
  // and else `infeasible_fitness` or more. NaN never wins. The points follow each other.
  virtual void fitness(std::span<const double> points, double looseness,
                       std::span<double> results) const = 0;

  // The cost, and the constraints' values.
  [[nodiscard]] virtual double evaluate(std::span<const double> x, std::span<double> values) const;
  // The gradient of the sum of the cost and those values, each times its weight. A black box has
  // none.
  virtual void differentiate(std::span<const double> x, std::span<const double> weights,
                             std::span<double> gradient) const;

  // For the swarm of minima, which only a formula has. It may take a while to make.
  [[nodiscard]] virtual std::optional<MeritProblem> merit() const { return std::nullopt; }
  // The same for branch and bound, if it has integers or listed values.
  [[nodiscard]] virtual std::optional<Relaxation> relaxation() const { return std::nullopt; }

  // Unless these are overridden, the coordinates are the values, and are called x[0], x[1], ...
  [[nodiscard]] virtual std::vector<std::string> names() const;
  [[nodiscard]] virtual Reading read(std::span<const double> x) const;

  [[nodiscard]] bool has_start() const;
  // One evaluation. A cost that is not finite counts as an infinite violation.
  [[nodiscard]] Solution solution_at(std::vector<double> x) const;
  // Whether the cost is not finite right beside the point. A black box is not asked.
  [[nodiscard]] bool is_against_overflow(std::span<const double> x) const;
  // Why a point is infeasible, or which constraint it meets only by the tolerance. Else nothing.
  [[nodiscard]] std::string explain_violation(const Solution& point) const;

  std::vector<Axis> axes;
  std::vector<Constraint> constraints;
  std::vector<std::string> origins;  // where each line of constraints stands, for messages
  double tolerance = 0;
  double sign = 1;  // from a cost to what the user sees, and back
  double infeasible_fitness = infinity<double>();
  std::size_t lanes = 1;  // `fitness` takes so many points in the time of one
  // A functor on a GPU. It has no gradient, and must be called from the solving thread.
  bool is_black_box = false;
  bool has_merit = false;
};

// For the nearest point, which misses the constraint at `origin` most.
std::string violation_message(const std::string& origin, double miss, double tolerance);

}  // namespace swarmfit::inline problem
