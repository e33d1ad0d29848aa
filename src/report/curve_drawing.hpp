#pragma once

#include "apps/fit/solver.hpp"
#include "report/html.hpp"

namespace swarmfit::report {

inline constexpr int kCurveWidth = 480;

// The data, the fit and the residuals: a curve for one variable, maps for two, and otherwise
// observed against fitted. Its size does not grow with the number of points.
Svg draw_curve(const fit::CurvePicture& picture);

}  // namespace swarmfit::report
