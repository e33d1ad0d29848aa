// Faces that have nothing to do with each other, read and solved a chunk at a time.
#pragma once

#include "apps/pose/results.hpp"
#include "search/solver.hpp"

namespace swarmfit::pose {

// It leaves the outcome's counts of rows to the caller. Without `deliver` it is the part of a rank
// that does not lead, and solves the blocks that rank 0 names.
search::Outcome solve_stills(LandmarkSource& source, const PoseSetup& setup, Plan plan,
                             Strategy strategy, const runtime::Context& context,
                             const Delivery& deliver);

}  // namespace swarmfit::pose
