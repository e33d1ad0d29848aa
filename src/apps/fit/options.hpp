// The `fit` section of a job, without its data.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/problem.hpp"

namespace swarmfit::fit {

enum class FitLoss : std::uint8_t { squares, huber, poisson };

struct Derived {
  std::string name;
  formula::Formula formula;
};

// A caller's own model: see `Options::model` in the public header.
using ModelFunction =
    std::function<void(std::span<const std::span<const double>> arguments, std::span<double>)>;

struct FitOptions {
  [[nodiscard]] int observables() const { return static_cast<int>(y.size()); }
  [[nodiscard]] const formula::Formula& sigma_of(int k) const { return sigma[k % sigma.size()]; }
  [[nodiscard]] double allowed_violation() const { return tolerance.value_or(1e-6); }

  formula::Formula formula;
  ModelFunction function;               // if there is one, the formula only names its arguments
  std::vector<formula::Formula> y;      // empty: the column `value`, or else `y`
  std::vector<formula::Formula> sigma;  // none, one for all observables, or one for each
  std::optional<formula::Formula> weights;
  std::optional<formula::Formula> where;
  FitLoss loss = FitLoss::squares;
  std::optional<double> knee;  // of the Huber loss; in sigmas if those are given
  std::vector<formula::Parameter> parameters;
  std::vector<formula::Formula> shared;  // names of parameters, or `all`
  std::vector<formula::Formula> constraints;
  std::optional<double> tolerance;
  std::vector<Derived> derived;
};

// Huber's choice: 95% as efficient as least squares on normal noise.
inline constexpr double kKneeInSigmas = 1.345;

// The names in a job's formulas that may be columns. A reader finds a table's header by them.
struct ColumnHints {
  std::vector<std::string> names;
  std::vector<std::string> variables;  // those of them that are in the model
  bool has_default_y = false;
};

// Throws InputError.
ColumnHints column_hints(const FitOptions& options);

}  // namespace swarmfit::fit
