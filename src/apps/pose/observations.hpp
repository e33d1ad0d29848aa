// Gives the stages that pack faces their settings and their input: see
// portable/models/pose_packing.hpp and pose_consensus.hpp.
#pragma once

#include <span>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "backends/executor.hpp"
#include "portable/models/pose_consensus.hpp"
#include "problem/status.hpp"

namespace swarmfit::pose {

struct PackedFaces {
  PackFaces stage{};                // with the rows and their sightings in the executor's memory
  std::vector<Sighting> sightings;  // on the host
  std::vector<Pinhole> cameras;     // which the stage may point to
};

PackedFaces pack_faces(const PoseSetup& setup, const Faces& faces, backends::Executor& executor);
// On a GPU.
PackedFaces pack_faces(const PoseSetup& setup, const Elements& coordinates,
                       backends::Executor& executor);

// Packs the picked faces again, with the sources and the kept points that `stage` now has.
void repack_faces(const PackFaces& stage, std::size_t picks, backends::Executor& executor,
                  std::span<Sighting> sightings);

// One face on the host.
Sighting pack_face(const PoseSetup& setup, const Faces& faces, std::size_t face,
                   std::span<double> row);

// The same, with only the landmarks that a solved face's record was fitted to. The row is for
// `target` if there is one, whose model or focal length may differ.
Sighting pack_as_fitted(const PoseSetup& setup, const Faces& faces, std::size_t face,
                        std::span<const double> record, std::span<double> row,
                        const PoseSetup* target = nullptr);

// Whether the row's landmarks are not those that the record was fitted to.
bool misses_more_than_it_says(const PoseSetup& setup, std::span<const double> row,
                              std::span<const double> record);

// The stage with its settings, and still without faces.
SelectInliers selection_of(const PoseSetup& setup, backends::Executor& executor);

}  // namespace swarmfit::pose
