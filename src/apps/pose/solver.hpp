#pragma once

#include <functional>
#include <memory>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/model.hpp"
#include "apps/pose/options.hpp"
#include "apps/pose/readers/landmark_file.hpp"
#include "apps/pose/setup.hpp"
#include "search/solver.hpp"

namespace swarmfit::pose {

// Is given each block of faces with its results, in the order of the file.
using FaceListener = std::function<void(const PoseSetup&, const Faces&, const Table&)>;

// Fits a pose to each face of `source`, a chunk at a time. Fills in the defaults of `options`.
std::unique_ptr<search::Solver> make_pose_solver(
    std::unique_ptr<LandmarkSource> source, const Model& model, PoseOptions& options,
    const Settings& settings, FaceListener listener = {},
    readers::LandmarkFormat format = readers::LandmarkFormat::automatic);

}  // namespace swarmfit::pose
