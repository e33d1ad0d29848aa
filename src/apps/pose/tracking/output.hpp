// A clip's frames are finished person by person, and leave in the order of the file.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/results.hpp"
#include "apps/pose/tracking/frame.hpp"
#include "problem/results.hpp"

namespace swarmfit::pose::tracking {

class TrackOutput {
 public:
  TrackOutput(const PoseSetup& setup, const Faces& faces, Delivery deliver);

  void add(FrameFit fit);
  // Delivers the rows that have no unfinished one before them, or with `all` every row it holds.
  void flush(bool all = false);

 private:
  const PoseSetup& setup_;
  const Faces& faces_;
  Delivery deliver_;
  std::map<std::size_t, FrameFit> waiting_;
  std::size_t next_row_ = 0;
};

}  // namespace swarmfit::pose::tracking
