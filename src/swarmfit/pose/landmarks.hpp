#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace swarmfit {

// Consecutive faces of a file.
struct Faces {
  std::vector<std::string> ids;
  std::vector<double> coordinates;   // x0, y0, x1, y1, ... for each face; NaN where one is missing
  std::vector<std::uint8_t> broken;  // 1 for a row that could not be read
};

// Landmarks are read a block at a time, so that memory does not grow with the file.
class LandmarkSource {
 public:
  virtual ~LandmarkSource() = default;

  // What messages call this source.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual int points() const = 0;
  // Exact for small files, close for large ones, and the same every time for the same file.
  [[nodiscard]] virtual std::size_t expected_faces() const = 0;
  // Replaces the content of `faces` with the next `most` faces, or as many as are left.
  virtual void read(std::size_t most, Faces& faces) = 0;
};

}  // namespace swarmfit
