// The columns of `pose.fitted`: where the fitted model puts each landmark, and which ones agree.
#pragma once

#include <span>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "problem/status.hpp"
#include "problem/table.hpp"

namespace swarmfit::pose {

void add_fitted_points(const PoseSetup& setup, const Faces& faces, std::span<const double> records,
                       std::span<const Status> statuses, Table& table);

}  // namespace swarmfit::pose
