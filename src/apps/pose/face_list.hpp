// Faces in memory, as a source of landmarks.
#pragma once

#include <optional>

#include "apps/pose/landmarks.hpp"

namespace swarmfit::pose {

class FaceList final : public LandmarkSource {
 public:
  // With a `count`, the faces repeat until there are that many.
  FaceList(std::string name, int points, Faces faces, std::optional<std::size_t> count = {})
      : faces_(std::move(faces)) {
    describe(std::move(name), points, count.value_or(faces_.ids.size()));
  }

 private:
  void read_next(std::size_t most, Faces& faces) override {
    faces.clear();
    const std::size_t end = next_ + std::min(most, expected_faces() - next_);
    while (next_ < end) {
      const std::size_t first = next_ % faces_.ids.size();
      const std::size_t count = std::min(end - next_, faces_.ids.size() - first);
      append_faces(faces_, first, first + count, faces);
      next_ += count;
    }
  }

  Faces faces_;
  std::size_t next_ = 0;
};

}  // namespace swarmfit::pose
