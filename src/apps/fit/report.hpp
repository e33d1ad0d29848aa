// What a fit adds to the page of `--report`: pictures of the worst curves.
#pragma once

#include "apps/fit/solver.hpp"
#include "report/run_report.hpp"

namespace swarmfit::fit {

// The report must outlive the listener.
CurveListener draw_curves_into(report::RunReport& report);

inline constexpr int kCurveWidth = 480;

// The data, the fit and the residuals: a curve for one variable, maps for two, and otherwise
// observed against fitted. Its size does not grow with the number of points.
report::Svg draw_curve(const CurvePicture& picture);

}  // namespace swarmfit::fit
