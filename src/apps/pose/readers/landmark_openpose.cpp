// Landmarks in OpenPose's JSON: the people of one frame.
#include <fmt/format.h>

#include "apps/pose/readers/landmark_collector.hpp"
#include "formats/json_tree.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::size_t kOpenPosePoints = 70;

// Unless OpenPose tracks people, every id is -1.
std::string person_name(const formats::Json& person, std::size_t place) {
  const formats::Json& id = person["person_id"];
  const double number = id.numbers.empty() ? id.number : id.numbers.front();
  return number >= 0 ? fmt::to_string(number) : std::to_string(place);
}

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_openpose(const std::filesystem::path& file,
                                                       const formats::Json& root,
                                                       formats::Warn warn) {
  const formats::Json& people = root["people"];
  if (!people.is_list) {
    throw InputError(fmt::format("{}: expected OpenPose's list of \"people\"", file.string()));
  }
  std::vector<ParsedFace> parsed;
  for (const formats::Json& person : people.children) {
    ParsedFace& face = parsed.emplace_back();
    face.person = person_name(person, parsed.size() - 1);
    const formats::Json* const keypoints = person.find("face_keypoints_2d");
    // Before version 1.3 the name had no suffix.
    face.set_keypoints(keypoints != nullptr ? *keypoints : person["face_keypoints"]);
  }
  // A frame with nobody in it keeps its row.
  if (parsed.empty()) parsed.emplace_back().person = std::to_string(0);

  const std::size_t found = commonest_point_count(parsed);
  const std::size_t points = found == 0 ? kOpenPosePoints : found;
  for (ParsedFace& face : parsed) {
    face.image = file.stem().string();
    if (face.confidences.empty()) face.confidences.push_back(0);
  }
  return collect_faces(file, std::move(parsed), points, std::move(warn));
}

}  // namespace swarmfit::pose::readers
