// Gives the stage that packs faces its settings and its input: see
// portable/models/pose_packing.hpp.
#pragma once

#include <span>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "backends/executor.hpp"
#include "problem/status.hpp"

namespace swarmfit::pose {

// A chunk's rows in the executor's memory, with their sightings there and on the host.
struct PackedFaces {
  const double* rows = nullptr;
  const Sighting* sightings_there = nullptr;
  std::vector<Sighting> sightings;
};

PackedFaces pack_faces(const PoseSetup& setup, const Faces& faces, backends::Executor& executor);
// On a GPU.
PackedFaces pack_faces(const PoseSetup& setup, const Elements& coordinates,
                       backends::Executor& executor);

// One face on the host. Returns what is known of its status before it is solved.
Status pack_face(const PoseSetup& setup, const Faces& faces, std::size_t face,
                 std::span<double> row);

}  // namespace swarmfit::pose
