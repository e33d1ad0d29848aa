// The columns of the results of `pose`: see portable/models/pose_results.hpp.
//
// A record is what the polish leaves for a face: see portable/models/pose_polish.hpp.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "backends/executor.hpp"
#include "portable/models/pose_results.hpp"
#include "problem/doubt.hpp"
#include "problem/results.hpp"
#include "problem/status.hpp"

namespace swarmfit::pose {

// Takes the results of a block of faces. Getting the faces themselves may mean reading them again.
using GetFaces = std::function<const Faces&()>;
using Delivery = std::function<void(const GetFaces&, const Table&, const std::vector<Status>&)>;

Judge judge_of(const PoseSetup& setup);
// What the fit alone says of a face, whose packed row is `row`.
Status judge_fit(const PoseSetup& setup, std::span<const double> row,
                 std::span<const double> record);

struct FittedFaces {
  const Faces* faces = nullptr;  // without them, the ids count from `first`
  std::size_t first = 0;
  const Sighting* sightings = nullptr;  // in the executor's memory
  bool are_judged = false;              // the sightings have the final statuses
  std::span<const double> records;
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::span<const Doubt> doubts = {};  // may be empty
};

// It also fills in the statuses. The numbers may stay on the `gpu`, unless that is -1.
Table pose_results(const PoseSetup& setup, const FittedFaces& fitted, backends::Executor& executor,
                   std::vector<Status>& statuses, int gpu = -1);
// The header.
Table pose_results(const PoseSetup& setup);

}  // namespace swarmfit::pose
