// Faces in memory, as a source of landmarks.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "apps/pose/landmarks.hpp"

namespace swarmfit::pose {

// Appends faces [first, last) of `from`.
inline void append_faces(const Faces& from, std::size_t first, std::size_t last, Faces& to) {
  if (first == last) return;
  const auto append = [&](const auto& source, auto& target) {
    const std::size_t width = source.size() / from.ids.size();
    target.insert(target.end(), source.data() + first * width, source.data() + last * width);
  };
  append(from.ids, to.ids);
  append(from.coordinates, to.coordinates);
  append(from.broken, to.broken);
  append(from.confidences, to.confidences);
  append(from.image_sizes, to.image_sizes);
  append(from.frames, to.frames);
  append(from.persons, to.persons);
}

// Faces in memory, followed by whatever `rest` still has.
class FaceList final : public LandmarkSource {
 public:
  FaceList(std::string name, int points, Faces faces, std::unique_ptr<LandmarkSource> rest = {})
      : faces_(std::move(faces)), rest_(std::move(rest)) {
    describe(std::move(name), points,
             std::max(faces_.ids.size(), rest_ ? rest_->expected_faces() : 0));
    if (rest_ && rest_->normalized()) mark_normalized();
  }

  void read(std::size_t most, Faces& faces) override {
    const std::size_t count = std::min(most, faces_.ids.size() - next_);
    if (count == 0 && rest_) {
      rest_->read(most, faces);
      return;
    }
    faces.clear();
    append_faces(faces_, next_, next_ + count, faces);
    next_ += count;
    if (count < most && rest_) {
      Faces more;
      rest_->read(most - count, more);
      append_faces(more, 0, more.ids.size(), faces);
    }
  }

 private:
  Faces faces_;
  std::size_t next_ = 0;
  std::unique_ptr<LandmarkSource> rest_;
};

}  // namespace swarmfit::pose
