// A problem as its user states it: formulas and named parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace swarmfit::formula {

// Messages start with an origin, such as "job.yaml:3: minimize.formula".
struct Formula {
  std::string text;
  std::string origin;
};

enum class Scale : std::uint8_t { linear, log };

// It is fixed if `min == max`. With `values` it takes one of those, and has no range.
struct Parameter {
  std::string name;
  std::string origin;
  double min = 0;
  double max = 0;
  std::vector<double> values;
  std::vector<double> start;  // none, one for all elements, or one for each
  std::optional<int> size;    // of a vector
  Scale scale = Scale::linear;
  bool integer = false;
  bool periodic = false;
};

struct FormulaProblem {
  Formula formula;
  std::vector<Parameter> parameters;
  std::vector<Formula> constraints;
  double tolerance = 1e-6;
  bool maximize = false;
};

// The value of a formula without names, such as 2*pi. Throws InputError.
double constant_value(const Formula& formula);

}  // namespace swarmfit::formula
