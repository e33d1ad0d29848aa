// Checks parsed faces, and pads them to one layout.
#include "apps/pose/readers/landmark_collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "apps/pose/face_list.hpp"
#include "base/text.hpp"
#include "formats/json_tree.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::pose::readers {
namespace {

// Missing points take memory too, so a small file could otherwise ask for a great deal.
constexpr std::size_t kMostPointsInAll = 50'000'000;

void append_padded(std::vector<double> values, std::size_t size, double padding,
                   std::vector<double>& to) {
  values.resize(size, padding);
  to.insert(to.end(), values.begin(), values.end());
}

}  // namespace

void ParsedFace::set_keypoints(const formats::Json& list) {
  if (!list.children.empty() || !list.text.empty() || list.numbers.size() % 3 != 0) {
    fault = fmt::format("{} is not a flat list of numbers, three to a point", list.key);
    return;
  }
  for (std::size_t i = 0; i < list.numbers.size(); i += 3) {
    const double x = list.numbers[i];
    const double y = list.numbers[i + 1];
    const bool seen = list.numbers[i + 2] > 0 && !std::isunordered(x, y);
    coordinates.push_back(seen ? x : formats::kMissing);
    coordinates.push_back(seen ? y : formats::kMissing);
    // COCO's labels are 1 for a hidden point and 2 for a visible one.
    confidences.push_back(seen ? std::min(list.numbers[i + 2], 1.0) : 0);
  }
}

std::size_t commonest_point_count(const std::vector<ParsedFace>& parsed) {
  std::map<std::size_t, std::size_t> faces_with;
  std::pair<std::size_t, std::size_t> commonest;
  for (const ParsedFace& face : parsed) {
    const std::size_t points = face.coordinates.size() / 2;
    if (points > 0) commonest = std::max(commonest, {++faces_with[points], points});
  }
  return commonest.second;
}

void check_point_count(const std::string& file, std::size_t points) {
  if (points <= kMostPoints) return;
  throw InputError(
      fmt::format("{}: {} points to a face is over the limit of {}", file, points, kMostPoints));
}

void check_face_counts(const std::filesystem::path& file, const std::vector<ParsedFace>& parsed,
                       std::size_t points) {
  const std::string name = file.string();
  if (parsed.empty() || points == 0) {
    const auto broken =
        std::ranges::find_if(parsed, [](const ParsedFace& face) { return !face.fault.empty(); });
    throw InputError(broken == parsed.end()
                         ? fmt::format("{}: no faces with landmarks found", name)
                         : fmt::format("{}: {}: {}", name, excerpt(broken->image), broken->fault));
  }
  check_point_count(name, points);
  if (parsed.size() * points > kMostPointsInAll) {
    throw InputError(fmt::format("{}: {} faces of {} points are over the limit of {} points in all",
                                 name, parsed.size(), points, kMostPointsInAll));
  }
}

std::unique_ptr<LandmarkSource> collect_faces(const std::filesystem::path& file,
                                              std::vector<ParsedFace> parsed, std::size_t points,
                                              formats::Warn warn) {
  const std::string name = file.string();
  check_face_counts(file, parsed, points);
  const bool has_confidences =
      std::ranges::any_of(parsed, [](const ParsedFace& face) { return !face.confidences.empty(); });
  const bool has_sizes = std::ranges::any_of(
      parsed, [](const ParsedFace& face) { return face.image_size && (*face.image_size)[0] > 0; });

  Faces faces;
  FaceIds ids;
  formats::BrokenRows broken_rows(std::move(warn));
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
      auto size = face.image_size.value_or(std::array{formats::kMissing, formats::kMissing});
      drop_half_size(size);
      faces.image_sizes.insert(faces.image_sizes.end(), size.begin(), size.end());
    }
    if (face.person) {
      faces.persons.push_back(*face.person);
      faces.frames.push_back(formats::kMissing);  // a folder's reader fills this in
    }
  }
  return std::make_unique<FaceList>(name, static_cast<int>(points), std::move(faces));
}

}  // namespace swarmfit::pose::readers
