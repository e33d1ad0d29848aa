// The landmarks of faces, and the interface of whatever reads them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace swarmfit::pose {

// Consecutive faces of a file.
struct Faces {
  std::vector<std::string> ids;
  std::vector<double> coordinates;   // x0, y0, x1, y1, ... for each face; NaN where one is missing
  std::vector<std::uint8_t> broken;  // 1 for a row that could not be read

  // Each of these is empty if the file does not have it.
  std::vector<double> confidences;  // from 0 to 1, for each landmark of each face
  std::vector<double> image_sizes;  // width and height for each face; NaN where they are unknown
  std::vector<double> frames;       // for each face; NaN where it is unknown
  std::vector<std::string> persons;

  // Keeps the memory.
  void clear() {
    ids.clear();
    coordinates.clear();
    broken.clear();
    confidences.clear();
    image_sizes.clear();
    frames.clear();
    persons.clear();
  }

  void serialize(auto& archive) {
    archive(ids, coordinates, broken, confidences, image_sizes, frames, persons);
  }
};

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

// Landmarks are read a block at a time, so that memory does not grow with the file.
class LandmarkSource {
 public:
  virtual ~LandmarkSource() = default;

  // What messages call this source.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int points() const { return points_; }
  // Whether the format itself says that coordinates are shares of the image's width and height.
  [[nodiscard]] bool normalized() const { return normalized_; }
  void mark_normalized() { normalized_ = true; }
  // Exact for small files, close for large ones, and the same every time for the same file.
  [[nodiscard]] std::size_t expected_faces() const { return expected_faces_; }

  // Replaces the content of `faces` with the next `most` faces, or as many as are left.
  void read(std::size_t most, Faces& faces) {
    const std::size_t count = std::min(most, peeked_.ids.size() - next_peeked_);
    if (count == 0) {
      read_next(most, faces);
      return;
    }
    Faces more;
    if (count < most) read_next(most - count, more);
    faces.clear();
    append_faces(peeked_, next_peeked_, next_peeked_ + count, faces);
    append_faces(more, 0, more.ids.size(), faces);
    next_peeked_ += count;
  }

  // The first `most` faces, which `read` will still return. Call it before `read`.
  Faces peek(std::size_t most) {
    Faces first;
    read(most, first);
    if (first.ids.size() > peeked_.ids.size()) peeked_ = first;
    next_peeked_ = 0;
    expected_faces_ = std::max(expected_faces_, first.ids.size());
    return first;
  }

 protected:
  // Like `read`, for the faces that nobody has peeked at.
  virtual void read_next(std::size_t most, Faces& faces) = 0;

  // For the constructors of derived classes.
  void describe(std::string name, std::size_t points, std::size_t expected_faces) {
    name_ = std::move(name);
    points_ = static_cast<int>(points);
    expected_faces_ = expected_faces;
  }

 private:
  std::string name_;
  int points_ = 0;
  bool normalized_ = false;
  std::size_t expected_faces_ = 0;
  Faces peeked_;
  std::size_t next_peeked_ = 0;
};

}  // namespace swarmfit::pose
