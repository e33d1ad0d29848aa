// Formula problems and fits, in a line each.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/fit/solver.hpp"
#include "apps/minimize/formula_objective.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {

formula::Parameter ranged(const std::string& name, double min, double max);
formula::Parameter vector_of(const std::string& name, double min, double max, int size);
formula::Parameter listed(const std::string& name, std::vector<double> values);

formula::FormulaProblem problem_of(const std::string& formula,
                                   std::vector<formula::Parameter> parameters,
                                   const std::vector<std::string>& constraints = {});
fit::FitOptions fit_of(const std::string& formula, std::vector<formula::Parameter> parameters);

class Columns final : public fit::CurveSource {
 public:
  explicit Columns(std::vector<std::string> names);

  // `row(i)` has a number for each column.
  void add_curve(int points, const std::function<std::vector<double>(int)>& row);
  void add_curve(const std::vector<std::vector<double>>& rows);

  [[nodiscard]] std::string name() const override { return "data"; }
  [[nodiscard]] std::vector<std::string> columns() const override { return names_; }
  fit::Curves read(const std::vector<std::size_t>& columns) override;

 private:
  std::vector<std::string> names_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::vector<double>> values_;
};

Solved solve_formula(const formula::FormulaProblem& problem, const Settings& settings);
Solved solve_fit(Columns& curves, fit::FitOptions options, const Settings& settings);

// The message of the InputError that it throws, or nothing.
std::string refusal_of(const std::function<void()>& action);

}  // namespace swarmfit::test
