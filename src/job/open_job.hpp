// From a job to its solver.
#pragma once

#include <memory>

#include "apps/fit/solver.hpp"
#include "job/job.hpp"
#include "apps/pose/solver.hpp"

namespace swarmfit {

// Who is told of each block of results, along with its data.
struct Listeners {
  FaceListener faces;
  CurveListener curves;
};

// Opens the job's files, and fills in its defaults.
std::unique_ptr<Solver> open_job(Job& job, const Warn& warn, const Listeners& listeners = {});

// Its steps, for callers that want the data itself.
// This one reads the calibration file, and fills in what a mesh leaves open.
void complete_pose_job(PoseJob& job, const Warn& warn);
Model open_model(const PoseJob& job);
std::unique_ptr<LandmarkSource> open_source(const PoseJob& job, const Warn& warn);
std::unique_ptr<CurveSource> open_source(const FitJob& job, const Warn& warn);

}  // namespace swarmfit
