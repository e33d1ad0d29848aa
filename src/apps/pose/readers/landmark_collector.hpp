// Makes a LandmarkSource of faces that were all parsed at once, as XML, JSON and .pts are.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "apps/pose/readers/landmark_formats.hpp"

namespace swarmfit::pose::readers {

struct ParsedFace {
  std::string image;
  std::vector<double> coordinates;  // empty for a face that is listed without its points
  std::vector<double> confidences;
  std::optional<std::array<double, 2>> image_size;
  std::optional<std::string> person;  // also makes the file one frame of a video
  std::string fault;                  // why the face cannot be read

  // From COCO's and OpenPose's list of x, y, confidence, x, y, confidence, ...
  void set_keypoints(const formats::Json& list);
};

// The most common number of points among the faces that have any, or 0.
std::size_t commonest_point_count(const std::vector<ParsedFace>& parsed);

// Throws InputError if there are no points, or too many.
void check_face_counts(const std::filesystem::path& file, const std::vector<ParsedFace>& parsed,
                       std::size_t points);

// Checks the counts first. A face with another number of `points` is broken.
std::unique_ptr<LandmarkSource> collect_faces(const std::filesystem::path& file,
                                              std::vector<ParsedFace> parsed, std::size_t points,
                                              formats::Warn warn);

}  // namespace swarmfit::pose::readers
