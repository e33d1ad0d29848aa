// From a job to its solver.
#pragma once

#include <memory>

#include "apps/fit/solver.hpp"
#include "apps/pose/solver.hpp"
#include "job/job.hpp"

namespace swarmfit::job {

// Who is told of each block of results, along with its data.
struct Listeners {
  pose::FaceListener faces;
  fit::CurveListener curves;
};

// Opens the job's files, and fills in its defaults.
std::unique_ptr<search::Solver> open_job(Job& job, const formats::Warn& warn,
                                         const Listeners& listeners = {});

// Its steps, for callers that want the data itself.
// This one reads the calibration file, and fills in what a mesh leaves open.
void complete_pose_job(PoseJob& job, const formats::Warn& warn);
pose::Model open_model(const PoseJob& job);
std::unique_ptr<pose::LandmarkSource> open_source(const PoseJob& job, const formats::Warn& warn);
std::unique_ptr<fit::CurveSource> open_source(const FitJob& job, const formats::Warn& warn);

}  // namespace swarmfit::job
