// Video: one identity for each person, then a pose and an expression for each frame.
#pragma once

#include "apps/pose/setup.hpp"
#include "apps/pose/tracking/clip.hpp"
#include "apps/pose/tracking/output.hpp"
#include "search/solver.hpp"

namespace swarmfit::pose::tracking {

// Leaves the outcome's counts of rows to the caller.
search::Outcome track_clip(const Clip& clip, const PoseSetup& setup, const Plan& plan,
                           Strategy strategy, const search::Observer& observer,
                           const Delivery& deliver);

// For the ranks that do not lead. Each has the whole clip.
void assist_with_clip(const Clip& clip, const PoseSetup& setup, const Plan& plan, Strategy strategy,
                      runtime::Communicator& communicator);

}  // namespace swarmfit::pose::tracking
