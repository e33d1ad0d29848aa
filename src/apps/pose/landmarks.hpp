// The landmarks of faces, and the interface of whatever reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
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

// Landmarks are read a block at a time, so that memory does not grow with the file.
class LandmarkSource {
 public:
  virtual ~LandmarkSource() = default;

  // What messages call this source.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual int points() const = 0;
  // Whether the format itself says that coordinates are shares of the image's width and height.
  [[nodiscard]] virtual bool normalized() const { return false; }
  // Exact for small files, close for large ones, and the same every time for the same file.
  [[nodiscard]] virtual std::size_t expected_faces() const = 0;
  // Replaces the content of `faces` with the next `most` faces, or as many as are left.
  virtual void read(std::size_t most, Faces& faces) = 0;
};

}  // namespace swarmfit::pose
