// A person's identity, built into a smaller problem with which their frames are fitted.
#pragma once

#include <span>
#include <vector>

#include "apps/pose/tracking/identity.hpp"

namespace swarmfit::pose::tracking {

// `setup` with the identity built into its model and camera, so that only expressions are modes.
PoseSetup personal_setup(const PoseSetup& setup, const Identity& identity);

// A record of the personal setup as one of the job's, with all the modes.
std::vector<double> full_record(std::span<const double> record, const Identity& identity);

// The other way round. Its cost and its misses stay those of the frame's own identity.
std::vector<double> personal_record(std::span<const double> record, const Identity& identity);

struct Person {
  Person(const PoseSetup& job, Identity identity, const Plan& plan);

  const PoseSetup& job;
  Identity identity;
  PoseSetup setup;                         // see personal_setup
  const backends::simd::Kernels* kernels;  // null for the reference
};

// Fits a row of the person's setup on the host, from the angles of any record. That setup's search
// must be of the rotation alone.
FrameFit polish_from(const Person& person, std::span<const double> row,
                     std::span<const double> record);

// The record of `pose` (translation and angles) with its modes fitted anew, or only measured if
// there are no evaluations to spend. Its deviations mean nothing.
std::vector<double> refit_at(const Person& person, std::span<const double> row,
                             std::span<const double> record, std::span<const double> pose,
                             int evaluations);

// `fits` are in the order of their frames. They come with records of the person's setup, and leave
// with records of the job's. After an interrupt they are of no use.
void smooth_poses(const Person& person, const Faces& faces, const Plan& plan,
                  std::span<FrameFit> fits);

// All steps after the first search, for a track whose every frame has a record of the job's setup.
void track_on_host(const PoseSetup& setup, const Faces& faces, const Plan& plan,
                   std::span<const std::size_t> sample_rows, std::span<FrameFit> fits);

}  // namespace swarmfit::pose::tracking
