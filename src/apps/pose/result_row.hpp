// From a polish's record (portable/models/pose_polish.hpp) to what the user reads.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "problem/results.hpp"
#include "problem/status.hpp"

namespace swarmfit::pose {

// Takes a block of faces, with results in the columns of `pose_columns`.
using Delivery = std::function<void(const Faces&, const ResultRows&, const std::vector<Status>&)>;

// `id` and `status`, then numbers.
std::vector<Column> pose_columns(const PoseSetup& setup);

// What the fit alone says of a face, whose packed row is `row`.
Status judge_fit(const PoseSetup& setup, std::span<const double> row,
                 std::span<const double> record);

void write_pose(const PoseSetup& setup, std::span<const double> row, std::span<const double> record,
                std::span<double> numbers);

}  // namespace swarmfit::pose
