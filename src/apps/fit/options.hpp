// The `fit` section of a job, without its data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formula/problem.hpp"

namespace swarmfit::fit {

enum class FitLoss : std::uint8_t { squares, huber, poisson };

struct FitOptions {
  formula::Formula formula;
  std::optional<formula::Formula> y;  // empty: the column `value`, or else `y`
  std::optional<formula::Formula> sigma;
  FitLoss loss = FitLoss::squares;
  std::optional<double> knee;  // of the Huber loss; in sigmas if those are given
  std::vector<formula::Parameter> parameters;
};

// The names in a job's formulas that may be columns. A reader finds a table's header by them.
struct ColumnHints {
  std::vector<std::string> names;
  std::vector<std::string> variables;  // those of them that are in the model
  bool has_default_y = false;
};

// Throws InputError.
ColumnHints column_hints(const FitOptions& options);

}  // namespace swarmfit::fit
