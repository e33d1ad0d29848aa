// A video's landmarks, in memory and sorted out by person.
#pragma once

#include <cstddef>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "search/solver.hpp"

namespace swarmfit::pose::tracking {

// One person's rows of the clip, in the order of their frames.
struct Track {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> sample;  // a few that have landmarks, evenly spread
};

struct Clip {
  Faces faces;  // always with `frames` and `persons`
  std::vector<Track> tracks;
};

// Throws InputError if the clip is too long, or has a person twice in one frame. After an
// interrupt it has no tracks.
Clip read_clip(LandmarkSource& source, const runtime::Context& context);

}  // namespace swarmfit::pose::tracking
