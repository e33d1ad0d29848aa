// What a fit's formulas say: the columns that they read, and the parameters that they are linear
// in. programs.hpp compiles them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/fit/equations.hpp"
#include "apps/fit/parameters.hpp"
#include "apps/fit/statistics.hpp"
#include "apps/fit/terms.hpp"
#include "formula/program.hpp"

namespace swarmfit::fit {

// The sums for linear parameters grow with the square of their number, and must fit in a GPU
// thread's registers.
inline constexpr std::size_t kMostLinear = 10;

// A formula of the model's variables that picks an element of a vector, as in scale[gel].
struct ColumnIndex {
  formula::Program program;  // it loads the variables from the row
  int size;                  // of the vector
};

// An argument of a caller's function: one of the variables, or so many elements from `first` on.
struct Argument {
  bool is_variable;
  int first;
  int count;
};

// The nodes that a graph reads its inputs from.
struct Reads {
  Nodes coordinate;
  Nodes variable;
  Nodes constant;
  Nodes function_line;  // see FunctionModel and Equations
};

struct Written {
  std::vector<formula::Expr> curves;           // for each observable
  std::vector<formula::Expr> sigmas;           // the same, if they are fitted
  std::vector<formula::Condition> conditions;  // `below` has become `at_most`
};

// For each of the scalars, its derivative by each coordinate, and then its value.
formula::Program with_gradients(const formula::Graph& graph, std::span<const formula::Expr> scalars,
                                int coordinates);

// Its coordinates are the space's axes, with the linear parameters moved to the end. Every function
// may throw InputError.
class Model {
 public:
  Model(FitOptions options, std::vector<std::string> columns, bool solves_linear,
        bool holds_shared = false);

  [[nodiscard]] const FitOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] const CurveParameters& parameters() const { return parameters_; }
  [[nodiscard]] const formula::Space& space() const { return parameters_.space(); }
  [[nodiscard]] const std::vector<Bounds>& bounds() const { return bounds_; }
  [[nodiscard]] int size() const { return static_cast<int>(bounds_.size()); }
  [[nodiscard]] int coordinate_of(int axis) const { return coordinates_[axis]; }
  [[nodiscard]] int searched() const { return searched_; }
  // The coordinates that all curves share, and the others.
  [[nodiscard]] const std::vector<int>& shared() const { return shared_; }
  [[nodiscard]] const std::vector<int>& locals() const { return locals_; }
  // How many of each the data have to determine, once the equalities have done their part.
  [[nodiscard]] int shared_unknowns() const { return shared_unknowns_; }
  [[nodiscard]] int local_unknowns() const { return local_unknowns_; }

  // The source's columns that it reads. Those that only `sigma` needs come last.
  [[nodiscard]] const std::vector<std::size_t>& variables() const { return variables_; }
  [[nodiscard]] std::size_t variables_of_formula() const { return variables_of_formula_; }
  // The variables that `interp` takes as the places of its knots.
  [[nodiscard]] const std::vector<int>& knots() const { return knots_; }
  [[nodiscard]] const std::vector<ColumnIndex>& indices() const { return indices_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }
  [[nodiscard]] const ColumnStatistics& statistics() const { return statistics_; }

  // Null unless its formula has differential equations.
  [[nodiscard]] const std::shared_ptr<const Equations>& equations() const { return equations_; }

  [[nodiscard]] const Terms& terms() const { return terms_; }
  // Whether it has terms enough for a search to gain by holding all but one: see policy.hpp.
  [[nodiscard]] bool suits_hops() const {
    constexpr int kFewestSearched = 4;
    return searched_ >= kFewestSearched && (terms_.count() > 1 || equations_);
  }
  // Whether it has no slope in a continuous parameter, as in the position of a step.
  [[nodiscard]] bool has_steps() const { return has_steps_; }
  // Whether its value at one point depends on other points, so that none can be left out.
  [[nodiscard]] bool spans_curve() const { return spans_curve_; }
  [[nodiscard]] bool convolves() const { return convolves_; }
  [[nodiscard]] bool fits_sigma() const { return fits_sigma_; }
  [[nodiscard]] bool has_constraints() const { return !options_.constraints.empty(); }

  Written write(formula::Graph& graph, const Reads& reads) const;

  // A curve's constants, from its statistics.
  void find_constants(std::span<const double> statistics, std::span<double> constants) const;
  // With gradients. It reads the statistics as `shared`, and the constants as its row.
  [[nodiscard]] const formula::Program& derived() const { return derived_.value(); }
  // The coordinates at which the elements have these values.
  [[nodiscard]] std::vector<double> coordinates_of(std::span<const double> values,
                                                   std::span<const double> constants) const;

 private:
  Written write(formula::Graph& graph, const Reads& reads, const CurveParameters& parameters,
                formula::ExternalNames names) const;
  void find_arguments();
  std::vector<int> find_linear_axes(bool solves_linear);
  void find_bounds();
  void find_structure();
  void compile_bounds();
  void compile_derived();

  FitOptions options_;
  std::vector<std::string> columns_;
  CurveParameters parameters_;
  bool fits_sigma_;
  std::vector<std::size_t> variables_;
  std::size_t variables_of_formula_ = 0;
  std::shared_ptr<const Equations> equations_;
  std::vector<int> knots_;
  std::vector<ColumnIndex> indices_;
  std::vector<Argument> arguments_;
  std::vector<int> coordinates_;
  std::vector<Bounds> bounds_;
  int searched_ = 0;
  std::vector<int> shared_;
  std::vector<int> locals_;
  int shared_unknowns_ = 0;
  int local_unknowns_ = 0;
  Terms terms_;
  bool has_steps_ = false;
  bool spans_curve_ = false;
  bool convolves_ = false;
  ColumnStatistics statistics_{options_.observables()};
  std::optional<formula::Program> constants_;
  std::optional<formula::Program> derived_;
};

}  // namespace swarmfit::fit
