#include "tests/support/formulas.hpp"

#include <utility>

#include "swarmfit/error.hpp"

namespace swarmfit::test {

formula::Parameter ranged(const std::string& name, double min, double max) {
  formula::Parameter parameter;
  parameter.name = parameter.origin = name;
  parameter.min = {min};
  parameter.max = {max};
  return parameter;
}

formula::Parameter vector_of(const std::string& name, double min, double max, int size) {
  formula::Parameter parameter = ranged(name, min, max);
  parameter.size = size;
  return parameter;
}

formula::Parameter listed(const std::string& name, std::vector<double> values) {
  formula::Parameter parameter = ranged(name, 0, 0);
  parameter.values = std::move(values);
  return parameter;
}

formula::FormulaProblem problem_of(const std::string& formula,
                                   std::vector<formula::Parameter> parameters,
                                   const std::vector<std::string>& constraints) {
  formula::FormulaProblem problem;
  problem.formula = {formula, "formula"};
  problem.parameters = std::move(parameters);
  for (const std::string& text : constraints) problem.constraints.push_back({text, text});
  return problem;
}

fit::FitOptions fit_of(const std::string& formula, std::vector<formula::Parameter> parameters) {
  fit::FitOptions options;
  options.formula = {formula, "formula"};
  options.parameters = std::move(parameters);
  return options;
}

Columns::Columns(std::vector<std::string> names)
    : names_(std::move(names)), values_(names_.size()) {}

void Columns::add_curve(int points, const std::function<std::vector<double>(int)>& row) {
  for (int i = 0; i < points; ++i) {
    const std::vector<double> numbers = row(i);
    for (std::size_t k = 0; k < values_.size(); ++k) values_[k].push_back(numbers.at(k));
  }
  starts_.push_back(starts_.back() + points);
}

void Columns::add_curve(const std::vector<std::vector<double>>& rows) {
  add_curve(static_cast<int>(rows.size()), [&](int i) { return rows[i]; });
}

fit::Curves Columns::read(const std::vector<std::size_t>& columns) {
  fit::Curves curves;
  curves.starts = starts_;
  curves.broken.resize(curves.count());
  const std::size_t length = curves.points(0);
  for (const std::size_t k : columns) {
    fit::CurveColumn column{values_[k], curves.count() > 1};
    for (std::size_t curve = 0; curve < curves.count(); ++curve) {
      column.shared =
          column.shared && curves.points(curve) == length &&
          std::equal(values_[k].data(), values_[k].data() + length, &values_[k][starts_[curve]]);
    }
    if (column.shared) column.values.resize(length);
    curves.columns.push_back(std::move(column));
  }
  return curves;
}

Solved solve_formula(const formula::FormulaProblem& problem, const Settings& settings) {
  return solve(*minimization::make_formula_solver(problem, settings));
}

Solved solve_fit(Columns& curves, fit::FitOptions options, const Settings& settings) {
  return solve(*fit::make_fit_solver(curves, options, settings));
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

}  // namespace swarmfit::test
