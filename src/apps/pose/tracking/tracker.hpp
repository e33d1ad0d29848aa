// Video: one identity for each person, then a pose and an expression for each frame.
#pragma once

#include "apps/pose/results.hpp"
#include "apps/pose/tracking/clip.hpp"
#include "search/solver.hpp"

namespace swarmfit::pose::tracking {

// Leaves the outcome's counts of rows to the caller.
// Without `deliver` it is the part of a rank that does not lead.
search::Outcome track_clip(const Clip& clip, const PoseSetup& setup, const Plan& plan,
                           Strategy strategy, const runtime::Context& context,
                           const Delivery& deliver);

}  // namespace swarmfit::pose::tracking
