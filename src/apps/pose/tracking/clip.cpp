// Reads a whole clip, and groups its rows by person and frame.
#include "apps/pose/tracking/clip.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "apps/refuse.hpp"

namespace swarmfit::pose::tracking {
namespace {

constexpr std::size_t kMostRows = 2'000'000;
constexpr std::size_t kMostLandmarks = 100'000'000;
constexpr std::size_t kRowsPerRead = 4096;
constexpr std::size_t kSampleFrames = 48;

bool has_landmarks(const Faces& faces, std::size_t row) {
  const std::size_t width = faces.coordinates.size() / faces.ids.size();
  return faces.broken[row] == 0 &&
         std::ranges::any_of(std::span(faces.coordinates).subspan(row * width, width),
                             [](double value) { return std::isfinite(value); });
}

std::vector<Track> group_by_person(const Faces& faces) {
  std::vector<Track> tracks;
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t row = 0; row < faces.ids.size(); ++row) {
    const auto [place, is_new] = places.try_emplace(faces.persons[row], tracks.size());
    if (is_new) tracks.emplace_back();
    tracks[place->second].rows.push_back(row);
  }
  return tracks;
}

// Without any numbers the frames are consecutive. Among numbered ones, the others go last.
void order_by_frame(std::vector<std::size_t>& rows, std::vector<double>& frames) {
  const auto numbered = [&](std::size_t row) { return std::isfinite(frames[row]); };
  if (std::ranges::none_of(rows, numbered)) {
    for (std::size_t i = 0; i < rows.size(); ++i) frames[rows[i]] = static_cast<double>(i);
  }
  std::ranges::sort(rows, {}, [&](std::size_t row) {
    return std::pair(numbered(row) ? frames[row] : std::numeric_limits<double>::infinity(), row);
  });
}

void refuse_repeats(const Faces& faces, std::span<const std::size_t> rows,
                    const std::string& file) {
  const auto repeat =
      std::ranges::adjacent_find(rows, {}, [&](std::size_t row) { return faces.frames[row]; });
  if (repeat == rows.end()) return;
  refuse(file,
         "faces {} and {} are both person '{}' in frame {}; tracking needs a `person` of its own "
         "for each face in a frame",
         repeat[0] + 1, repeat[1] + 1, faces.persons[*repeat], faces.frames[*repeat]);
}

}  // namespace

Clip read_clip(LandmarkSource& source, const runtime::Context& context) {
  Clip clip;
  Faces& faces = clip.faces;
  const std::size_t most = std::min(kMostRows, kMostLandmarks / source.points());
  for (Faces more; source.read(kRowsPerRead, more), !more.ids.empty();) {
    context.offer_save();
    if (context.observer.is_interrupted()) return clip;
    if (faces.ids.size() + more.ids.size() > most) {
      refuse(source.name(),
             "tracking holds the clip in memory, and takes at most {} faces of {} landmarks; "
             "split the file",
             most, source.points());
    }
    append_faces(more, 0, more.ids.size(), faces);
  }
  faces.frames.resize(faces.ids.size(), std::numeric_limits<double>::quiet_NaN());
  faces.persons.resize(faces.ids.size(), "0");

  clip.tracks = group_by_person(faces);
  for (Track& track : clip.tracks) {
    order_by_frame(track.rows, faces.frames);
    std::vector<std::size_t> seen;
    std::ranges::copy_if(track.rows, std::back_inserter(seen),
                         [&](std::size_t row) { return has_landmarks(faces, row); });
    refuse_repeats(faces, seen, source.name());
    const std::size_t count = std::min(seen.size(), kSampleFrames);
    for (std::size_t i = 0; i < count; ++i) track.sample.push_back(seen[i * seen.size() / count]);
  }
  return clip;
}

}  // namespace swarmfit::pose::tracking
