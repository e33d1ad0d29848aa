// A problem as its user states it: formulas and named parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formula/ode_options.hpp"
#include "portable/numeric/range.hpp"

namespace swarmfit::formula {

// Messages start with an origin, such as "job.yaml:3: minimize.formula".
struct Formula {
  std::string text;
  std::string origin;
};

enum class Scale : std::uint8_t { linear, log };

// A parameter's keys as they were written, if one of them names a column of a fit.
struct DataBounds {
  std::vector<Formula> min;
  std::vector<Formula> max;
  std::vector<Formula> start;
};

// An element is fixed if its bounds are equal. With `values` it takes one of those, and has no
// range.
struct Parameter {
  [[nodiscard]] Range bounds(int element) const {
    return {min[element % min.size()], max[element % max.size()]};
  }
  [[nodiscard]] bool is_fixed(int element) const {
    return values.empty() && bounds(element).lower == bounds(element).upper;
  }

  std::string name;
  std::string origin;
  std::vector<double> min{0};  // one for all elements, or one for each
  std::vector<double> max{0};
  std::vector<double> values;
  std::vector<std::string> names;  // of a black box; the values are then their indices
  std::vector<double> start;       // none, one for all elements, or one for each
  std::optional<int> size;         // of a vector
  Scale scale = Scale::linear;
  bool integer = false;
  bool periodic = false;
  std::optional<DataBounds> from_data;  // in place of min, max and start
};

// A named number, vector or matrix.
struct Data {
  std::string name;
  std::string origin;
  std::vector<int> shape;       // nothing, a size, or rows and columns
  std::vector<double> numbers;  // row by row
};

// One of several objectives.
struct Goal {
  std::string name;
  Formula formula;
  std::optional<bool> maximize;  // if not, as the whole problem is
};

struct FormulaProblem {
  [[nodiscard]] bool has_front() const { return !objectives.empty(); }
  // From an objective as it is searched to what its user sees, and back.
  [[nodiscard]] double sign_of(const Goal& goal) const {
    return goal.maximize.value_or(maximize) ? -1 : 1;
  }

  Formula formula;  // with objectives it has only definitions, or is empty
  std::vector<Parameter> parameters;
  std::vector<Data> data;
  std::vector<Formula> constraints;
  double tolerance = 1e-6;
  bool maximize = false;
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::vector<Goal> objectives = {};
  // NOLINTNEXTLINE(readability-redundant-member-init)
  ode::Options ode = {};
  int front = 100;  // the most points that trade them off
};

// The value of a formula without names, such as 2*pi. Throws InputError.
double constant_value(const Formula& formula);

}  // namespace swarmfit::formula
