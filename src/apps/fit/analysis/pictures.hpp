// A fitted curve as numbers to draw, and its drawing.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "apps/fit/analysis/analyst.hpp"
#include "report/html.hpp"

namespace swarmfit::fit {

// One observable of a curve. It has only the points that were fitted, and the variables that vary.
struct CurvePicture {
  std::string y_name;
  std::vector<std::string> variable_names;
  std::vector<std::vector<double>> variables;
  std::vector<double> y;
  std::vector<double> sigma;  // empty if the job has none
  std::vector<double> fitted;
  // With one variable, the fitted curve on a fine grid, and the half width of its band.
  std::vector<double> line_x;
  std::vector<double> line_y;
  std::vector<double> line_band;
};

std::vector<CurvePicture> pictures_of(const Analyst& analyst, const CurveFit& fit);

// Whether they span magnitudes, and most would crowd at the low end of a linear axis. Zeros are
// allowed, as among doses. If so it gives their least value above 0, and otherwise 0.
double least_on_log_axis(std::span<const double> values);

inline constexpr int kCurveWidth = 480;

// The data, the fit and the residuals: a curve for one variable, maps for two, and otherwise
// observed against fitted. Its size does not grow with the number of points.
report::Svg draw_curve(const CurvePicture& picture);

}  // namespace swarmfit::fit
