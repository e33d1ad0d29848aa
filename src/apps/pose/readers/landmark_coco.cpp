// Landmarks in COCO-style JSON: a data set's annotations, or a detector's list of results.
#include <unordered_map>

#include "apps/pose/readers/landmark_collector.hpp"
#include "formats/json_tree.hpp"

namespace swarmfit::pose::readers {
namespace {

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

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_coco(const std::filesystem::path& file,
                                                   const formats::Json& root, formats::Warn warn) {
  std::unordered_map<std::string_view, const formats::Json*> images;
  for (const formats::Json& image : root["images"].children)
    images.emplace(image["id"].text, &image);

  const std::vector<formats::Json>& annotations =
      (root.is_list ? root : root["annotations"]).children;
  // If a file has `face_kpts`, its `keypoints` are those of the body.
  bool has_face_kpts = false;
  for (const formats::Json& annotation : annotations)
    has_face_kpts = has_face_kpts || annotation.find("face_kpts") != nullptr;

  std::vector<ParsedFace> parsed;
  for (const formats::Json& annotation : annotations) {
    ParsedFace& face = parsed.emplace_back();
    face.image = annotation["image_id"].text;
    if (const auto found = images.find(face.image); found != images.end()) {
      const formats::Json& image = *found->second;
      if (!image["file_name"].text.empty()) face.image = image["file_name"].text;
      face.image_size = {image["width"].number, image["height"].number};
    }
    if (face.image.empty()) face.image = file.stem().string();
    if (annotation["face_valid"].number == 0) continue;
    face.set_keypoints(annotation[has_face_kpts ? "face_kpts" : "keypoints"]);
    keep_the_face_of_a_whole_body(face);
  }
  const std::size_t points = commonest_point_count(parsed);
  return collect_faces(file, std::move(parsed), points, std::move(warn));
}

}  // namespace swarmfit::pose::readers
