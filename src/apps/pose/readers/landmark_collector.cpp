// Checks parsed faces, and pads them to one layout.
#include <algorithm>
#include <map>

#include "apps/pose/face_list.hpp"
#include "apps/pose/readers/landmark_formats.hpp"
#include "base/text.hpp"

namespace swarmfit::pose::readers {
namespace {

// Missing points take memory too, so a small file could otherwise ask for a great deal.
constexpr std::size_t kMostPointsInAll = 50'000'000;

void append_padded(std::vector<double> values, std::size_t size, double padding,
                   std::vector<double>& to) {
  values.resize(size, padding);
  to.insert(to.end(), values.begin(), values.end());
}

// Among the faces that have any points. 0 if none has.
std::size_t commonest_point_count(const std::vector<ParsedFace>& parsed) {
  std::map<std::size_t, std::size_t> faces_with;
  std::pair<std::size_t, std::size_t> commonest;
  for (const ParsedFace& face : parsed) {
    const std::size_t points = face.coordinates.size() / 2;
    if (points > 0) commonest = std::max(commonest, {++faces_with[points], points});
  }
  return commonest.second;
}

}  // namespace

void check_point_count(const std::string& file, std::size_t points) {
  if (points <= kMostPoints) return;
  refuse(file, "{} points to a face is over the limit of {}", points, kMostPoints);
}

void check_face_counts(const std::string& file, const std::vector<ParsedFace>& parsed,
                       std::size_t points) {
  if (points == 0) {
    for (const ParsedFace& face : parsed) {
      if (!face.fault.empty()) refuse(file, "{}: {}", excerpt(face.image), face.fault);
    }
    refuse(file, "no faces with landmarks found");
  }
  check_point_count(file, points);
  if (parsed.size() * points > kMostPointsInAll) {
    refuse(file, "{} faces of {} points are over the limit of {} points in all", parsed.size(),
           points, kMostPointsInAll);
  }
}

std::unique_ptr<LandmarkSource> collect_faces(const fs::path& file, std::vector<ParsedFace> parsed,
                                              const formats::Warn& warn) {
  const std::string name = file.string();
  const std::size_t points = commonest_point_count(parsed);
  check_face_counts(name, parsed, points);
  const bool has_confidences =
      std::ranges::any_of(parsed, [](const ParsedFace& face) { return !face.confidences.empty(); });
  const bool has_sizes =
      std::ranges::any_of(parsed, [](const ParsedFace& face) { return face.image_size[0] > 0; });

  Faces faces;
  FaceIds ids;
  formats::BrokenRows broken_rows(warn);
  for (ParsedFace& face : parsed) {
    const std::string& id = faces.ids.emplace_back(ids.next(face.image));
    if (face.fault.empty() && !face.coordinates.empty() && face.coordinates.size() != 2 * points) {
      face.fault = fmt::format("expected {} points, found {}", points, face.coordinates.size() / 2);
    }
    faces.broken.push_back(face.fault.empty() ? 0 : 1);
    if (!face.fault.empty()) {
      face.coordinates.clear();
      face.confidences.clear();
      broken_rows.report([&] { return fmt::format("{}: {}: {}", name, excerpt(id), face.fault); });
    }
    drop_half_points(face.coordinates);
    append_padded(std::move(face.coordinates), 2 * points, formats::kMissing, faces.coordinates);
    if (has_confidences) append_padded(std::move(face.confidences), points, 0, faces.confidences);
    if (has_sizes) {
      drop_half_size(face.image_size);
      std::ranges::copy(face.image_size, std::back_inserter(faces.image_sizes));
    }
    if (face.person) {
      faces.persons.push_back(*face.person);
      faces.frames.push_back(formats::kMissing);  // a folder's reader fills this in
    }
  }
  const bool is_one_frame = !faces.persons.empty();
  auto source = std::make_unique<FaceList>(name, static_cast<int>(points), std::move(faces));
  if (is_one_frame) source->mark_one_frame();
  return source;
}

}  // namespace swarmfit::pose::readers
