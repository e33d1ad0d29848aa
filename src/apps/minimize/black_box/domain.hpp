// A black box's parameters. The searches see a *point* in a box, and the black box gets its
// *values*.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/minimize/black_box/statement.hpp"
#include "formula/program.hpp"
#include "formula/space.hpp"
#include "methods/thrifty/trial.hpp"

namespace swarmfit::black_box {

class Domain {
 public:
  using Parameters = std::vector<Call::Parameter>;

  // Throws InputError.
  explicit Domain(const Statement& stated);

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] const std::vector<Dimension::Kind>& kinds() const { return kinds_; }
  [[nodiscard]] const std::shared_ptr<const Parameters>& parameters() const { return parameters_; }
  // Of each value: its column, and its parameter.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] const Call::Parameter& parameter_of(std::size_t value) const {
    return (*parameters_)[space_ ? space_->elements()[value].parameter : 0];
  }
  // NaN unless that value is fixed.
  [[nodiscard]] double fixed_value(std::size_t value) const;

  [[nodiscard]] std::vector<double> values_of(const Point& x) const;
  // The bound or the listed value that a number was, before a spreadsheet cut its digits.
  [[nodiscard]] double mended(std::size_t value, double number) const;
  // Empty if a value is not one that its parameter may take.
  [[nodiscard]] std::optional<Point> point_of(std::span<const double> values) const;
  [[nodiscard]] bool is_at_bound(std::span<const double> values) const;

  // For formulas that read the values as their coordinates.
  void define(formula::Graph& graph, formula::Scope& scope) const;

 private:
  void take_bounds(const std::vector<Axis>& bounds);
  void take_parameters(const std::vector<formula::Parameter>& parameters);

  std::vector<Axis> axes_;
  std::vector<Dimension::Kind> kinds_;
  std::shared_ptr<const Parameters> parameters_;
  std::vector<std::string> columns_;
  // A list of bounds has none of these, and its points are its values.
  std::optional<formula::Space> space_;
  std::optional<formula::Program> to_values_;
};

}  // namespace swarmfit::black_box
