// The steps for one person: estimate what stays the same through the frames, build that into a
// smaller problem for the search, and smooth the poses that it finds.
#pragma once

#include <span>
#include <vector>

#include "apps/pose/tracking/frame.hpp"

namespace swarmfit::pose::tracking {

struct Identity {
  std::vector<int> parameters;  // see pose::Parameter; ascending
  std::vector<double> values;
  std::vector<double> covariance;  // line after line
};

// The focal length if it is fitted, and every mode that is no expression.
std::vector<int> shared_parameters(const PoseSetup& setup);

// The one identity that best explains a sample of frames, each of which was fitted by itself.
// Without a trusted frame it is the mean shape.
Identity estimate_identity(const PoseSetup& setup, const Faces& faces,
                           std::span<const FrameFit> sample);

// `setup` with the identity built into its model and camera, so that only expressions are modes.
PoseSetup personal_setup(const PoseSetup& setup, const Identity& identity);

// A record of the personal setup as one of the job's, with all the modes.
std::vector<double> full_record(std::span<const double> record, const Identity& identity);

struct Person {
  const PoseSetup& job;
  Identity identity;
  PoseSetup setup;  // see personal_setup
};

// `fits` are in the order of their frames. They come with records of the person's setup, and leave
// with records of the job's. After an interrupt they are of no use.
void smooth_poses(const Person& person, const Faces& faces, const Plan& plan,
                  std::span<FrameFit> fits);

}  // namespace swarmfit::pose::tracking
