// What poses add to the page of `--report`: pictures of the worst fits, and charts of the angles.
#pragma once

#include "apps/pose/solver.hpp"
#include "report/run_report.hpp"

namespace swarmfit::pose {

// The report must outlive the listener.
FaceListener draw_faces_into(report::RunReport& report);

// A face's landmarks, its fitted model and the head's axes, as the ideal camera sees them.
report::Svg draw_face(const PoseSetup& setup, const Faces& faces, const Table& results,
                      std::size_t face);

}  // namespace swarmfit::pose
