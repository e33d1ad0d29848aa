// A fit's constraints on the host, by the method of multipliers (Hestenes, 1969; Powell, 1969).
// Each is one more row of the least-squares problem, which is solved with ever stiffer rows.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "apps/fit/model.hpp"
#include "apps/fit/triangle.hpp"

namespace swarmfit::fit {

// In each round, a constraint's curvature as a multiple of the data's in the same direction.
inline constexpr std::array kStiffnesses{1e1, 1e3, 1e5, 1e7, 1e9, 1e11};

class Constraints {
 public:
  explicit Constraints(const Model& model);

  // Each one's gradient and value.
  [[nodiscard]] std::vector<Wall> at(const double* x, std::span<const double> constants) const;
  [[nodiscard]] bool are_met(std::span<const Wall> constraints) const;

 private:
  int size_;
  double tolerance_;
  std::vector<bool> are_equalities_;
  formula::Program program_;
};

// Those of one curve. Without a call of `renew` there are no walls.
class Multipliers {
 public:
  // Starts a round at a point where the constraints and the data are as given.
  void renew(std::span<const Wall> constraints, const Triangle& data,
             std::span<const Bounds> bounds, double stiffness);
  [[nodiscard]] std::vector<Wall> walls(std::span<const Wall> constraints) const;

 private:
  std::vector<double> weights_;
  std::vector<double> multipliers_;
};

// How many of these coordinates the equalities take away, since one may follow from the others. It
// is the rank of their gradients at an arbitrary point. They may load so many `shared` constants.
int generic_rank(const formula::Graph& graph, std::span<const formula::Expr> equalities,
                 std::span<const Bounds> bounds, std::span<const int> coordinates,
                 std::size_t constants);

// What the active walls add to the cost.
double penalty_of(std::span<const Wall> walls);

}  // namespace swarmfit::fit
