// Finds which columns of a table hold what. The tabular formats differ in nothing else.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "apps/pose/readers/landmark_file.hpp"
#include "formats/text_table.hpp"

namespace swarmfit::pose::readers {

struct LandmarkColumns {
  std::vector<std::size_t> coordinates;  // x0, y0, x1, y1, ...
  std::vector<std::size_t> image_size;   // width and height, or neither
  std::optional<std::size_t> id;
  std::optional<std::size_t> frame;
  std::optional<std::size_t> time;
  std::optional<std::size_t> person;
  std::optional<std::size_t> success;
  bool ids_repeat = false;  // the id names an image, which may have several faces
};

// Whether a row is the header.
bool names_landmarks(const std::vector<std::string>& names);

// Throws InputError.
LandmarkColumns find_landmark_columns(const formats::TextTable& table, LandmarkFormat format);

}  // namespace swarmfit::pose::readers
