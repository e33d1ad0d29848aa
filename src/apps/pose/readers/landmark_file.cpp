// Picks the reader for a file, and tells whether its coordinates are pixels.
#include "apps/pose/readers/landmark_file.hpp"

#include <algorithm>
#include <utility>

#include "apps/pose/layouts.hpp"
#include "apps/pose/readers/landmark_formats.hpp"
#include "apps/pose/readers/people.hpp"
#include "base/text.hpp"
#include "formats/input_file.hpp"

namespace swarmfit::pose::readers {
namespace {

// The start of the file, in lower case and without white space. Empty for a pipe, which can be read
// only once.
std::string first_characters(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return {};
  std::string start(1024, '\0');
  std::ifstream stream = formats::open_input(file);
  start.resize(formats::read_bytes(stream, start, file.string()));
  if (!start.starts_with("\x93NUMPY")) start = std::string(formats::text_of(start, file.string()));
  std::erase_if(start, [](char c) { return is_blank(c) || c == '\r' || c == '\n'; });
  return lowercase(start);
}

// The extension that the file ought to have, going by the stated format or else by its content.
std::string true_extension(const fs::path& file, LandmarkFormat format) {
  using enum LandmarkFormat;
  const bool is_guessed = format == automatic || format == mediapipe || format == dlib5;
  if (file == formats::kStandardInput) return ".csv";
  const std::string start = is_guessed ? first_characters(file) : "";
  if (format == npy || start.starts_with("\x93numpy")) return ".npy";
  if (format == dlib || start.starts_with("<?xml") || start.starts_with("<dataset")) return ".xml";
  if (format == coco || format == openpose) return ".json";
  if (start.starts_with("{\"") || start.starts_with("[{")) return ".json";
  if (format == pts || start.find("n_points:") != std::string::npos) return ".pts";
  // Fall back on its own, so that a damaged file gets its message from the right reader.
  return is_guessed ? lowercase(file.extension().string()) : ".csv";
}

std::unique_ptr<LandmarkSource> open_reader(const fs::path& file, const formats::Warn& warn,
                                            LandmarkFormat format, formats::Pace pace) {
  const std::string extension = true_extension(file, format);
  if (extension == ".npy") return open_landmark_npy(formats::NpyFile(file), warn);
  if (extension == ".pts") return collect_faces(file, parse_pts(file), warn);
  if (extension == ".xml") {
    std::unique_ptr<LandmarkSource> source = collect_faces(file, parse_dlib(file), warn);
    source->mark_from_dlib();
    return source;
  }
  if (extension == ".json") return collect_faces(file, parse_json(file, format), warn);
  return open_landmark_table(file, warn, format, pace);
}

// This goes by the majority, since a face may reach out of the image and a few points may be wild.
bool look_like_shares(const std::vector<double>& coordinates) {
  const auto shares =
      std::ranges::count_if(coordinates, [](double value) { return std::abs(value) <= 2; });
  const auto pixels =
      std::ranges::count_if(coordinates, [](double value) { return std::abs(value) > 2; });
  // Some scripts fill a lost frame with zeros, which say nothing about the unit.
  return shares - std::ranges::count(coordinates, 0.0) >= pixels;
}

std::unique_ptr<LandmarkSource> with_units(std::unique_ptr<LandmarkSource> source,
                                           LandmarkFormat format) {
  constexpr std::size_t kFacesExamined = 1000;
  const auto sample = [&] { return source->peek(kFacesExamined).coordinates; };
  if (are_shares(format, source->points(), sample)) source->mark_normalized();
  return source;
}

}  // namespace

// MediaPipe has no file of its own. Its points come in a table or an array, as shares of the image.
bool are_shares(LandmarkFormat format, int points,
                const std::function<std::vector<double>()>& coordinates) {
  const bool may_be_shares = format == LandmarkFormat::automatic &&
                             (points == kMediaPipe || points == kMediaPipeWithIrises);
  return format == LandmarkFormat::mediapipe || (may_be_shares && look_like_shares(coordinates()));
}

std::unique_ptr<LandmarkSource> open_live_landmarks(const fs::path& path, const formats::Warn& warn,
                                                    LandmarkFormat format) {
  const bool is_stream = path == formats::kStandardInput || fs::is_other(path);
  if (is_stream) return open_reader(path, warn, format, formats::Pace::by_line);
  return open_landmarks(path, warn, format);
}

std::unique_ptr<LandmarkSource> open_landmark_file(const fs::path& file, const formats::Warn& warn,
                                                   LandmarkFormat format) {
  return with_units(open_reader(file, warn, format, formats::Pace::by_block), format);
}

std::unique_ptr<LandmarkSource> open_landmarks(std::string name, const formats::MemoryArray& array,
                                               const formats::Warn& warn, LandmarkFormat format) {
  return with_units(open_landmark_npy({std::move(name), array}, warn), format);
}

std::unique_ptr<LandmarkSource> open_landmarks(const fs::path& path, const formats::Warn& warn,
                                               LandmarkFormat format) {
  if (is_folder_or_glob(path)) return open_landmark_folder(path, warn, format);
  People people;
  return with_people(open_landmark_file(path, warn, format), people);
}

}  // namespace swarmfit::pose::readers
