// What poses add to the page of `--report`: pictures of the worst fits, and charts of the angles.
#pragma once

#include "apps/pose/solver.hpp"
#include "report/run_report.hpp"

namespace swarmfit::pose {

// The report must outlive the listener.
FaceListener draw_faces_into(report::RunReport& report);

}  // namespace swarmfit::pose
