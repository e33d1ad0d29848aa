// The formulas of a front. A descent toward an aim is a row of a table of problems, whose columns
// are the aim's numbers. So a front has no kernel of its own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/block_interpreter.hpp"
#include "formula/space.hpp"
#include "methods/pareto/aim.hpp"
#include "methods/thrifty/trial.hpp"
#include "problem/objective.hpp"

namespace swarmfit::front {

class Model {
 public:
  // Throws InputError and formula::TooLarge.
  explicit Model(const formula::FormulaProblem& stated);

  [[nodiscard]] const MeritProblem& merit() const { return merit_; }
  [[nodiscard]] Box box() const;
  // The user's guess, with the middle of the box where it has none.
  [[nodiscard]] Point start() const;
  // As the merit reads them.
  void write_columns(const pareto::Aim& aim, double* columns) const;

  // Any thread may call it.
  [[nodiscard]] Trial trial_at(Point x) const;
  // Why a point is not feasible within the job's tolerance, or nothing if it is.
  [[nodiscard]] std::string explain_violation(const Point& x) const;
  // A column for each of the parameters' elements.
  [[nodiscard]] Table values_of(std::span<const Trial> points) const;
  [[nodiscard]] bool is_at_bound(const Table& values, std::size_t row) const;

 private:
  // The objectives, and then the constraints.
  [[nodiscard]] std::vector<double> pieces_at(const Point& x) const;

  formula::Space space_;
  std::vector<Axis> axes_;
  std::size_t objectives_;
  double tolerance_;
  std::vector<formula::Formula> lines_;
  std::vector<Objective::Constraint> constraints_;
  std::optional<formula::Program> values_;
  std::optional<formula::BlockInterpreter> pieces_;
  MeritProblem merit_;
};

}  // namespace swarmfit::front
