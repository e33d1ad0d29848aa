// What a fit adds to the page of `--report`: pictures of the worst curves, and maps of an image's
// parameters.
#pragma once

#include "apps/fit/analysis/listener.hpp"
#include "report/run_report.hpp"

namespace swarmfit::fit {

// The report must outlive the listener.
CurveListener draw_curves_into(report::RunReport& report);

}  // namespace swarmfit::fit
