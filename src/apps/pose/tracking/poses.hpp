// From one person's frames, each fitted by itself, to the smoothed poses that are printed.
#pragma once

#include <span>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/tracking/frame.hpp"
#include "apps/pose/tracking/person.hpp"

namespace swarmfit::pose::tracking {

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
