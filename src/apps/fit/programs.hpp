// Compiles a fit's model into the programs that search, polish and draw it. All may throw
// InputError.
#pragma once

#include <span>
#include <vector>

#include "apps/fit/layout.hpp"
#include "apps/fit/model.hpp"
#include "apps/fit/polish.hpp"

namespace swarmfit::fit {

// The caller still has to fill in its constants and its number of rows.
Problem search_problem(const Model& model, const Layout& layout);

// For each observable it has a line of slopes for each coordinate, if they are wanted, and then one
// of the model's values and one of a fitted sigma's.
LinesProgram prediction_lines(const Model& model, const Layout& layout, bool with_slopes);

// The values of the parameters' elements, from the coordinates and a curve's constants.
class ElementValues {
 public:
  enum class Kind : unsigned char { in_box, values, with_gradients };

  ElementValues(const Model& model, Kind kind);

  // It adds to `results`.
  void compute(const double* x, const double* constants, double* results) const {
    formula::interpret<double>(program_, {x, nullptr, constants}, results);
  }
  [[nodiscard]] std::vector<double> at(const double* x, const double* constants) const;

 private:
  formula::Program program_;
  std::size_t size_;
};

}  // namespace swarmfit::fit
