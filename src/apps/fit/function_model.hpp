// A caller's function as the model. Its values, and its slopes by differences, are appended to a
// row as further lines, which the fit's programs read in place of a formula. So losses, a fitted
// sigma and the polish need to know nothing of it.
#pragma once

#include <span>
#include <vector>

#include "apps/fit/programs.hpp"

namespace swarmfit::fit {

// Only the thread that called the library may use it, and it passes on what the function throws.
class FunctionModel {
 public:
  FunctionModel(const Model& model, Layout layout);

  // The row, and for each observable a line for each coordinate's slope and one of values.
  [[nodiscard]] std::vector<double> complete(const double* x, const double* row,
                                             bool with_slopes) const;
  [[nodiscard]] std::vector<double> complete_for_particle(const double* position,
                                                          const double* row) const;

 private:
  [[nodiscard]] std::vector<double> call(const double* x, const double* row) const;

  ModelFunction function_;
  std::vector<Argument> arguments_;
  std::vector<Bounds> bounds_;
  ElementValues values_;
  Layout layout_;
};

}  // namespace swarmfit::fit
