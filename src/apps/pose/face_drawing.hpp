// The picture of one fitted face, for reports.
#pragma once

#include <span>

#include "apps/pose/setup.hpp"
#include "report/html.hpp"

namespace swarmfit::pose {

// A pose as the result table has it.
struct PrintedPose {
  Vector3<double> rvec;
  Vector3<double> translation;
  double focal;
  std::span<const double> shape;
};

// The landmarks of a packed row, the fitted ones and the head's axes, as the ideal camera sees
// them.
report::Svg draw_face(const PoseSetup& setup, std::span<const double> row,
                      const PrintedPose& printed);

}  // namespace swarmfit::pose
