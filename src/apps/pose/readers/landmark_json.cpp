// Landmarks in JSON: COCO's annotations or results, or the people of one frame from OpenPose.
#include <algorithm>

#include "apps/pose/readers/landmark_formats.hpp"
#include "formats/json_tree.hpp"

namespace swarmfit::pose::readers {
namespace {

using formats::Json;

// From a list of x, y, confidence, x, y, confidence, ...
void set_keypoints(const Json& list, ParsedFace& face) {
  if (!list.children.empty() || !list.text.empty() || list.numbers.size() % 3 != 0) {
    face.fault = fmt::format("{} is not a flat list of numbers, three to a point", list.key);
    return;
  }
  for (std::size_t i = 0; i < list.numbers.size(); i += 3) {
    const double x = list.numbers[i];
    const double y = list.numbers[i + 1];
    const bool seen = list.numbers[i + 2] > 0 && !std::isunordered(x, y);
    face.coordinates.push_back(seen ? x : formats::kMissing);
    face.coordinates.push_back(seen ? y : formats::kMissing);
    // COCO's labels are 1 for a hidden point and 2 for a visible one.
    face.confidences.push_back(seen ? std::min(list.numbers[i + 2], 1.0) : 0);
  }
}

// COCO-WholeBody has all points in one list: 23 of the body and feet, 68 of the face, and 42 of the
// hands.
void keep_the_face_of_a_whole_body(ParsedFace& face) {
  constexpr std::ptrdiff_t kFirst = 23;
  constexpr std::size_t kFacePoints = 68;
  constexpr std::size_t kAllPoints = 133;
  if (face.confidences.size() != kAllPoints) return;
  face.coordinates.erase(face.coordinates.begin(), face.coordinates.begin() + (2 * kFirst));
  face.coordinates.resize(2 * kFacePoints);
  face.confidences.erase(face.confidences.begin(), face.confidences.begin() + kFirst);
  face.confidences.resize(kFacePoints);
}

std::vector<ParsedFace> parse_coco(const fs::path& file, const Json& root) {
  std::unordered_map<std::string_view, const Json*> images;
  for (const Json& image : root["images"].children) images.emplace(image["id"].text, &image);

  const std::vector<Json>& annotations = (root.is_list ? root : root["annotations"]).children;
  // If a file has `face_kpts`, its `keypoints` are those of the body.
  const bool has_face_kpts = std::ranges::any_of(
      annotations, [](const Json& annotation) { return annotation.find("face_kpts") != nullptr; });

  std::vector<ParsedFace> parsed;
  for (const Json& annotation : annotations) {
    ParsedFace& face = parsed.emplace_back();
    face.image = annotation["image_id"].text;
    if (const auto found = images.find(face.image); found != images.end()) {
      const Json& image = *found->second;
      if (!image["file_name"].text.empty()) face.image = image["file_name"].text;
      face.image_size = {image["width"].number, image["height"].number};
    }
    if (face.image.empty()) face.image = file.stem().string();
    if (annotation["face_valid"].number == 0) continue;
    set_keypoints(annotation[has_face_kpts ? "face_kpts" : "keypoints"], face);
    keep_the_face_of_a_whole_body(face);
  }
  return parsed;
}

// Unless OpenPose tracks people, every id is -1.
std::string person_name(const Json& person) {
  const Json& id = person["person_id"];
  const double number = id.numbers.empty() ? id.number : id.numbers.front();
  return number >= 0 ? fmt::to_string(number) : "";
}

std::vector<ParsedFace> parse_openpose(const fs::path& file, const Json& people) {
  constexpr std::size_t kOpenPosePoints = 70;
  if (!people.is_list) refuse(file.string(), R"(expected OpenPose's list of "people")");
  std::vector<ParsedFace> parsed;
  for (const Json& person : people.children) {
    ParsedFace& face = parsed.emplace_back();
    face.person = person_name(person);
    const Json* const keypoints = person.find("face_keypoints_2d");
    // Before version 1.3 the name had no suffix.
    set_keypoints(keypoints != nullptr ? *keypoints : person["face_keypoints"], face);
  }
  // A frame with nobody in it keeps its row, and one without a face has the usual points, missing.
  if (parsed.empty()) parsed.emplace_back().person = "";
  if (std::ranges::all_of(parsed, [](const auto& face) { return face.coordinates.empty(); })) {
    parsed.front().coordinates.assign(2 * kOpenPosePoints, formats::kMissing);
  }
  for (ParsedFace& face : parsed) {
    face.image = file.stem().string();
    if (face.confidences.empty()) face.confidences.push_back(0);
  }
  return parsed;
}

}  // namespace

std::vector<ParsedFace> parse_json(const fs::path& file, LandmarkFormat format) {
  using enum LandmarkFormat;
  const Json root = formats::read_json(file, kMostLandmarkMebibytes);
  const Json& people = root["people"];
  if (format == openpose || (format != coco && people.is_list)) return parse_openpose(file, people);
  if (root.is_list || root["annotations"].is_list) return parse_coco(file, root);
  refuse(file.string(), R"(no faces found; expected COCO's "annotations" or OpenPose's "people")");
}

}  // namespace swarmfit::pose::readers
