// One problem to minimize, as the host sees it: in float64, in the swarm's coordinates.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "formula/space.hpp"
#include "problem/plan.hpp"

namespace swarmfit::minimization {

// A point with its cost, which is lower the better it is, for `maximize` too.
struct Point {
  std::vector<double> x;
  double cost = infinity<double>();
  double violation = infinity<double>();  // 0 if every constraint holds within the tolerance

  [[nodiscard]] bool is_solution() const { return violation == 0; }
  void serialize(auto& archive) { archive(x, cost, violation); }
};

// A solution beats all else, and of two others the less infeasible wins.
inline bool is_better(const Point& a, const Point& b) {
  return a.violation == b.violation ? a.is_solution() && a.cost < b.cost
                                    : a.violation < b.violation;
}

// What a result shows of a point.
struct Reading {
  std::vector<double> values;
  bool at_bound = false;
};

// With those bounds, and nothing else yet.
Problem problem_on(const Form& form, std::span<const Axis> axes);

class Landscape {
 public:
  // Its value must be 0, or else at most 0. `scale` is its usual size in the box.
  struct Constraint {
    bool is_equality;
    double scale;
    std::size_t origin;
  };

  virtual ~Landscape() = default;

  // For a back end, with `row`. An equality holds there within `looseness` times its scale, since a
  // swarm cannot move along a band as thin as the tolerance.
  [[nodiscard]] virtual Problem problem() const = 0;
  [[nodiscard]] virtual std::vector<double> row(double looseness) const = 0;
  // What a swarm on that row ranks points by, for points that follow each other. NaN never wins.
  virtual void rank(std::span<const double> points, double looseness,
                    std::span<double> ranks) const = 0;

  // The cost, and the constraints' values.
  [[nodiscard]] virtual double evaluate(std::span<const double> x,
                                        std::span<double> values) const = 0;
  // Of the sum of the cost and those values, each times its weight, in that order.
  virtual void differentiate(std::span<const double> x, std::span<const double> weights,
                             std::span<double> gradient) const = 0;

  [[nodiscard]] virtual std::vector<std::string> names() const = 0;
  [[nodiscard]] virtual Reading read(std::span<const double> x) const = 0;

  [[nodiscard]] bool has_start() const;
  // One evaluation. A cost that is not finite counts as an infinite violation.
  [[nodiscard]] Point visit(std::vector<double> x) const;
  // Why a point is no solution, or which constraint it meets only by the tolerance. Else nothing.
  [[nodiscard]] std::string explain_violation(const Point& point) const;

  std::vector<Axis> axes;
  std::vector<Constraint> constraints;
  std::vector<std::string> origins;
  double tolerance = 0;
  // An outside function: every call counts, and `differentiate` makes one more than there are axes.
  bool is_opaque = false;
  double sign = 1;                              // from a cost to what the user sees, and back
  double infeasible_rank = infinity<double>();  // and all above it
};

}  // namespace swarmfit::minimization
