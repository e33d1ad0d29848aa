// The `fit` section of a job, without its data.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/problem.hpp"
#include "problem/ode_tally.hpp"

namespace swarmfit::fit {

enum class FitLoss : std::uint8_t { squares, huber, poisson };

// A name and its formula.
struct Derived {
  std::string name;
  formula::Formula formula;
};

struct Dosing {
  std::string state;
  formula::Formula amount;
  std::optional<formula::Formula> rate;
  std::optional<formula::Formula> lag;
};

// A caller's own model: see `Options::model` in the public header.
using ModelFunction =
    std::function<void(std::span<const std::span<const double>> arguments, std::span<double>)>;

struct FitOptions {
  [[nodiscard]] int observables() const { return static_cast<int>(y.size()); }
  [[nodiscard]] const formula::Formula& sigma_of(int k) const { return sigma[k % sigma.size()]; }
  [[nodiscard]] double allowed_violation() const { return tolerance.value_or(1e-6); }
  [[nodiscard]] formula::Formula time_column() const {
    return time.value_or(formula::Formula{
        "t", formula.origin + ": the equations need a column of times, which `time` names"});
  }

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
  std::optional<formula::Formula> log_jacobian;  // what each row adds to `nllh`

  // For differential equations.
  std::optional<formula::Formula> time;
  std::optional<formula::Formula> experiments;
  std::vector<Dosing> doses;
  std::vector<Derived> resets;
  ode::Options ode;
  std::shared_ptr<ode::Tally> tally = std::make_shared<ode::Tally>();
};

// Huber's choice: 95% as efficient as least squares on normal noise.
inline constexpr double kKneeInSigmas = 1.345;

// The names in a job's formulas that may be columns. A reader finds a table's header by them.
struct ColumnHints {
  std::vector<std::string> names;
  std::vector<std::string> variables;  // those of them that are in the model
  bool has_default_y = false;
  // Of differential equations. It may be infinite.
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::string time = {};
};

// Throws InputError.
ColumnHints column_hints(const FitOptions& options);

}  // namespace swarmfit::fit
