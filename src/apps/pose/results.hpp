// The columns of the results of `pose`, and the verdict on each fit.
//
// A record is what the polish leaves for a face: see portable/models/pose_polish.hpp.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "problem/results.hpp"
#include "problem/status.hpp"

namespace swarmfit::pose {

// Takes the results of a block of faces. Getting the faces themselves may mean reading them again.
using GetFaces = std::function<const Faces&()>;
using Delivery = std::function<void(const GetFaces&, const Table&, const std::vector<Status>&)>;

// One face. Only the status counts if it is not solved.
struct FaceRow {
  Status status = Status::ok;
  double points = 0;  // how many landmarks were used
  std::span<const double> record;
};

// `describe(i)` is called for each of the faces, on several threads. With no faces it gives the
// header.
Table pose_results(const PoseSetup& setup, const Faces& faces = {}, int threads = 1,
                   const std::function<FaceRow(std::size_t)>& describe = {});

// What the fit alone says of a face, whose packed row is `row`.
Status judge_fit(const PoseSetup& setup, std::span<const double> row,
                 std::span<const double> record);

}  // namespace swarmfit::pose
