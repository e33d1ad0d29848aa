#pragma once

#include <functional>
#include <memory>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/model.hpp"
#include "apps/pose/options.hpp"
#include "apps/pose/setup.hpp"
#include "search/solver.hpp"

namespace swarmfit::pose {

// Hears of each block of faces together with its results, in the order of the file. The results
// have the columns of `pose_columns`; a tracked face has its frame and person in `Faces`.
using FaceListener = std::function<void(const PoseSetup&, const Faces&, const ResultRows&)>;

// Fits a pose to each face of `source`, a chunk at a time. Fills in the defaults of `options`.
std::unique_ptr<search::Solver> make_pose_solver(std::unique_ptr<LandmarkSource> source,
                                                 const Model& model, PoseOptions& options,
                                                 const Settings& settings,
                                                 FaceListener listener = {});

}  // namespace swarmfit::pose
