// Picks the reader for a file.
#include "apps/pose/readers/landmark_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "apps/pose/readers/landmark_formats.hpp"
#include "base/text.hpp"
#include "formats/input_file.hpp"
#include "formats/json_tree.hpp"
#include "formats/npy_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::pose::readers {
namespace {

namespace fs = std::filesystem;

enum class Syntax : std::uint8_t { table, npy, pts, xml, json };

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

Syntax recognise_syntax(const fs::path& file) {
  const std::string start = first_characters(file);
  if (start.starts_with("\x93numpy")) return Syntax::npy;
  if (start.starts_with("<?xml") || start.starts_with("<dataset")) return Syntax::xml;
  if (start.starts_with("{\"") || start.starts_with("[{")) return Syntax::json;
  if (start.find("n_points:") != std::string::npos) return Syntax::pts;

  // Fall back on the extension, so that a damaged file gets its message from the right reader.
  const std::string extension = lowercase(file.extension().string());
  if (extension == ".npy") return Syntax::npy;
  if (extension == ".xml") return Syntax::xml;
  if (extension == ".json") return Syntax::json;
  return extension == ".pts" ? Syntax::pts : Syntax::table;
}

Syntax syntax_of(const fs::path& file, LandmarkFormat format) {
  using enum LandmarkFormat;
  if (format == automatic || format == mediapipe) return recognise_syntax(file);
  if (format == npy) return Syntax::npy;
  if (format == pts) return Syntax::pts;
  if (format == dlib) return Syntax::xml;
  return format == coco || format == openpose ? Syntax::json : Syntax::table;
}

std::unique_ptr<LandmarkSource> open_json(const fs::path& file, formats::Warn warn,
                                          LandmarkFormat format) {
  const formats::Json root = formats::read_json(file, kMostLandmarkMebibytes);
  if (format == LandmarkFormat::openpose ||
      (format != LandmarkFormat::coco && root["people"].is_list)) {
    return open_landmark_openpose(file, root, std::move(warn));
  }
  if (root.is_list || root["annotations"].is_list)
    return open_landmark_coco(file, root, std::move(warn));
  throw InputError(
      fmt::format(R"({}: no faces found; expected COCO's "annotations" or OpenPose's "people")",
                  file.string()));
}

std::unique_ptr<LandmarkSource> open_reader(const fs::path& file, formats::Warn warn,
                                            LandmarkFormat format) {
  const Syntax syntax = syntax_of(file, format);
  if (syntax == Syntax::npy) return open_landmark_npy(formats::NpyFile(file), std::move(warn));
  if (syntax == Syntax::pts) return open_landmark_pts(file);
  if (syntax == Syntax::xml) return open_landmark_dlib(file, std::move(warn));
  if (syntax == Syntax::json) return open_json(file, std::move(warn), format);
  return open_landmark_table(file, std::move(warn), format);
}

std::unique_ptr<LandmarkSource> with_units(std::unique_ptr<LandmarkSource> source,
                                           LandmarkFormat format) {
  if (format == LandmarkFormat::mediapipe) source->mark_normalized();
  if (format == LandmarkFormat::automatic) return recognise_mediapipe(std::move(source));
  return source;
}

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_file(const fs::path& file, formats::Warn warn,
                                                   LandmarkFormat format) {
  return with_units(open_reader(file, std::move(warn), format), format);
}

std::unique_ptr<LandmarkSource> open_landmarks(std::string name, const formats::MemoryArray& array,
                                               formats::Warn warn, LandmarkFormat format) {
  return with_units(open_landmark_npy({std::move(name), array}, std::move(warn)), format);
}

std::unique_ptr<LandmarkSource> open_landmarks(const fs::path& path, formats::Warn warn,
                                               LandmarkFormat format) {
  if (is_folder_or_glob(path)) return open_landmark_folder(path, std::move(warn), format);
  return open_landmark_file(path, std::move(warn), format);
}

}  // namespace swarmfit::pose::readers
