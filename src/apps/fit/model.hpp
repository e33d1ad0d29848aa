// From a fit's formula to the programs that search, polish and draw it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "apps/fit/dataset.hpp"
#include "apps/fit/index_columns.hpp"
#include "apps/fit/layout.hpp"
#include "apps/fit/options.hpp"
#include "apps/fit/polish.hpp"
#include "apps/fit/terms.hpp"
#include "formula/program.hpp"
#include "formula/space.hpp"
#include "problem/plan.hpp"

namespace swarmfit::fit {

inline constexpr int kMostParameters = 100;

// Its coordinates are the space's axes, with the linear parameters moved to the end. Every function
// may throw InputError.
class Model {
 public:
  Model(const FitOptions& options, std::vector<std::string> columns, bool solves_linear);

  [[nodiscard]] const formula::Space& space() const { return space_; }
  // The source's columns that it reads.
  [[nodiscard]] const std::vector<std::size_t>& variables() const { return variables_; }
  [[nodiscard]] int coordinate_of(int axis) const { return coordinates_[axis]; }
  [[nodiscard]] int searched() const { return searched_; }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  // Whether it has terms enough for a search to gain by holding all but one: see policy.hpp.
  [[nodiscard]] bool suits_hops() const {
    constexpr int kFewestSearched = 4;
    return searched_ >= kFewestSearched && terms_.count() > 1;
  }
  // Whether it has no slope in a continuous parameter, as in the position of a step.
  [[nodiscard]] bool has_steps() const { return has_steps_; }
  // Refuses data in which a column points outside the vector that it indexes.
  void check_indices(const Dataset& dataset) const;

  // The caller still has to fill in its constants and its number of rows.
  [[nodiscard]] Problem problem(const Layout& layout) const;
  // From the coordinates to the elements' values.
  [[nodiscard]] formula::Program values() const;
  // From the coordinates and a row of the variables to one value of the model.
  [[nodiscard]] formula::Program prediction() const;

 private:
  using Nodes = std::function<formula::Expr(int)>;

  std::vector<int> find_linear_axes(bool solves_linear);
  formula::Expr write(formula::Graph& graph, const Nodes& coordinate, const Nodes& variable) const;
  [[nodiscard]] std::vector<Bounds> bounds() const;
  [[nodiscard]] Compiled search_program(const Layout& layout) const;
  [[nodiscard]] Compiled lines_program(const Layout& layout) const;

  formula::Formula formula_;
  FitLoss loss_;
  std::vector<std::string> columns_;
  std::vector<formula::Parameter> parameters_;
  formula::Space space_;
  std::vector<std::size_t> variables_;
  std::vector<ColumnIndex> indices_;
  std::vector<int> coordinates_;
  int searched_ = 0;
  Terms terms_;
  bool has_steps_ = false;
};

}  // namespace swarmfit::fit
