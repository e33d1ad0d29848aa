// Faces that have nothing to do with each other, read and solved a chunk at a time.
#pragma once

#include "apps/pose/results.hpp"
#include "search/solver.hpp"

namespace swarmfit::pose {

// Leaves the outcome's counts of rows to the caller.
search::Outcome solve_stills(LandmarkSource& source, const PoseSetup& setup, const Plan& plan,
                             Strategy strategy, const search::Observer& observer,
                             const Delivery& deliver);

// For the ranks that do not lead. They get their faces from the leader.
void assist_with_stills(const PoseSetup& setup, const Plan& plan, Strategy strategy,
                        runtime::Communicator& communicator);

}  // namespace swarmfit::pose
