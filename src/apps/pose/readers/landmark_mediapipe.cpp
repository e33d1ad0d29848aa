// MediaPipe has no file of its own. Its points come in a table or an array, as shares of the image.
#include <algorithm>

#include "apps/pose/face_list.hpp"
#include "apps/pose/readers/landmark_formats.hpp"

namespace swarmfit::pose::readers {
namespace {

// This goes by the majority, since a face may reach out of the image and a few points may be wild.
bool look_like_shares(const std::vector<double>& coordinates) {
  const auto shares =
      std::ranges::count_if(coordinates, [](double value) { return std::abs(value) <= 2; });
  const auto pixels =
      std::ranges::count_if(coordinates, [](double value) { return std::abs(value) > 2; });
  // Some scripts fill a lost frame with zeros, which say nothing about the unit.
  return shares - std::ranges::count(coordinates, 0.0) >= pixels;
}

}  // namespace

std::unique_ptr<LandmarkSource> recognise_mediapipe(std::unique_ptr<LandmarkSource> source) {
  constexpr int kMeshPoints = 468;
  constexpr int kMeshAndIrisPoints = 478;
  constexpr std::size_t kFacesExamined = 1000;
  const int points = source->points();
  if (points != kMeshPoints && points != kMeshAndIrisPoints) return source;

  Faces first;
  source->read(kFacesExamined, first);
  if (look_like_shares(first.coordinates)) source->mark_normalized();
  std::string name = source->name();

  return std::make_unique<FaceList>(std::move(name), points, std::move(first), std::move(source));
}

}  // namespace swarmfit::pose::readers
