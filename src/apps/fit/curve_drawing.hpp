// The picture of one fitted curve, for reports.
#pragma once

#include "apps/fit/solver.hpp"
#include "report/html.hpp"

namespace swarmfit::fit {

inline constexpr int kCurveWidth = 480;

// The data, the fit and the residuals: a curve for one variable, maps for two, and otherwise
// observed against fitted. Its size does not grow with the number of points.
report::Svg draw_curve(const CurvePicture& picture);

}  // namespace swarmfit::fit
