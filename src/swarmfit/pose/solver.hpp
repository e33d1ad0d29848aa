#pragma once

#include <memory>

#include "swarmfit/pose/landmarks.hpp"
#include "swarmfit/pose/model.hpp"
#include "swarmfit/pose/options.hpp"
#include "swarmfit/solve/solver.hpp"

namespace swarmfit {

// Fits a pose to each face of `source`, a chunk at a time. Fills in the defaults of `options`.
std::unique_ptr<Solver> make_pose_solver(std::unique_ptr<LandmarkSource> source, const Model& model,
                                         PoseOptions& options, const Settings& settings);

}  // namespace swarmfit
