// The formula that a table's problems share. The columns that it uses are loads from the merit's
// row, so one program serves all the rows.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/minimize/each/table.hpp"
#include "formula/program.hpp"
#include "formula/space.hpp"
#include "problem/objective.hpp"

namespace swarmfit::each {

class Model {
 public:
  // Throws InputError and formula::TooLarge.
  Model(const formula::FormulaProblem& stated, const TableReader& reader);

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  // In the order in which a row must have them.
  [[nodiscard]] const std::vector<std::size_t>& used_columns() const { return used_; }
  // The cost that is searched, and then the constraints.
  [[nodiscard]] const std::vector<formula::Expr>& pieces() const { return pieces_; }
  [[nodiscard]] const std::vector<Objective::Constraint>& constraints() const {
    return constraints_;
  }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // Between a cost as its user sees it and as it is searched.
  [[nodiscard]] double searched_cost(double stated) const;
  [[nodiscard]] double stated_cost(double searched) const;

  // Marks the rows whose columns index a vector out of its range.
  void check_indices(ProblemTable& table, formats::BrokenRows& broken) const;
  // Writes the parameters at a point of the unit box, and says whether one is at a bound.
  bool read(std::span<const double> unit, std::span<double> values) const;

 private:
  std::optional<formula::Expr> column_named(std::string_view name, const TableReader& reader);
  bool accepts_index(formula::Expr index, int size);

  formula::Space space_;
  std::vector<Axis> axes_;
  std::vector<std::string> names_;
  std::string origin_;
  double sign_;
  bool is_squared_ = false;

  formula::Graph graph_;
  std::vector<std::size_t> used_;
  std::vector<formula::Expr> loads_;  // of those columns
  int width_ = 0;
  formula::Expr bad_indices_;  // counts them, if columns serve as indices
  std::vector<formula::Expr> pieces_;
  std::vector<Objective::Constraint> constraints_;
  std::optional<formula::Program> values_;  // empty if the coordinates are the values
};

}  // namespace swarmfit::each
