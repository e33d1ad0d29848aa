#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "apps/fit/curves.hpp"
#include "apps/fit/options.hpp"
#include "search/solver.hpp"

namespace swarmfit::fit {

// One fitted curve, for drawing. It has only the points that were fitted.
struct CurvePicture {
  std::string y_name;
  std::vector<std::string> variable_names;
  std::vector<std::vector<double>> variables;
  std::vector<double> y;
  std::vector<double> sigma;  // empty if none was given
  std::vector<double> fitted;
  // With one variable, the fitted curve on a fine grid.
  std::vector<double> line_x;
  std::vector<double> line_y;
};

// A block of results. `misfits` has, for each row, the share of y's variance that the fit leaves
// unexplained, or NaN if the row is not solved. `picture(row)` takes a pass over that curve.
struct FittedCurves {
  const Table& rows;
  std::span<const double> misfits;
  std::function<CurvePicture(std::size_t row)> picture;
};

using CurveListener = std::function<void(const FittedCurves&)>;

// Reads the source, and fills in `options.y`. Throws InputError.
std::unique_ptr<search::Solver> make_fit_solver(CurveSource& source, FitOptions& options,
                                                const Settings& settings,
                                                CurveListener listener = {});

}  // namespace swarmfit::fit
