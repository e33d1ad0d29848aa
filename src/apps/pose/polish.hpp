// A face's polish (portable/models/pose_polish.hpp), as each back end runs it.
#pragma once

#include <memory>

#include "portable/models/pose_residuals.hpp"
#include "problem/plan.hpp"

namespace swarmfit::pose {

std::shared_ptr<const RowPolish> make_face_polish(const Polish& settings);

}  // namespace swarmfit::pose
