// Calibration files from OpenCV and ROS, whose keys have many spellings.
#include "apps/pose/readers/camera_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <vector>

#include "apps/refuse.hpp"
#include "base/text.hpp"
#include "formats/input_file.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::size_t kMostCalibrationMebibytes = 4;
constexpr std::size_t kMostNumbers = 64;
constexpr std::array<std::size_t, 6> kStandardCounts{0, 4, 5, 8, 12, 14};

// Writers differ in letter case and in what they put between words.
std::string plain_name(std::string_view text) {
  std::string name = lowercase(text);
  std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return name;
}

struct Entry {
  std::string key;
  std::string place;
  YAML::Node value;
  bool used = false;

  [[noreturn]] void refuse(std::string_view cause) const {
    apps::refuse(place, "{}: {}", excerpt(key), cause);
  }

  [[nodiscard]] double number(const YAML::Node& node) const {
    const std::optional<double> parsed = parse_number(trim(node.Scalar()));
    if (!parsed) refuse(fmt::format("expected a number, not '{}'", excerpt(node.Scalar())));
    return *parsed;
  }

  // The value may be a list, a list of rows, or a matrix with its `data`.
  [[nodiscard]] std::vector<double> numbers() const {
    const YAML::Node list = value.IsMap() ? value["data"] : value;
    if (!list || !list.IsSequence()) refuse("expected a list of numbers, or a matrix with data");
    std::vector<double> all;
    for (const YAML::Node& item : list) {
      if (all.size() > kMostNumbers) refuse("this has far too many numbers");
      if (!item.IsSequence()) all.push_back(number(item));
      for (const YAML::Node& cell : item) all.push_back(number(cell));
    }
    return all;
  }
};

using Entries = std::vector<Entry>;

// The entry that has one of these names, or null.
const Entry* take(Entries& entries, std::initializer_list<std::string_view> names) {
  const Entry* found = nullptr;
  for (Entry& entry : entries) {
    if (std::ranges::find(names, plain_name(entry.key)) == names.end()) continue;
    if (found != nullptr) entry.refuse("this was already given at " + found->place);
    entry.used = true;
    found = &entry;
  }
  return found;
}

void read_matrix(Entries& entries, Calibration& calibration) {
  const Entry* entry = take(entries, {"cameramatrix", "intrinsicmatrix", "mtx", "k"});
  if (entry == nullptr) {
    refuse(calibration.file,
           "this is no calibration of one camera: it has no camera_matrix, mtx or K");
  }
  const std::vector<double> k = entry->numbers();
  if (k.size() != 9) entry->refuse(fmt::format("expected 9 numbers, not {}", k.size()));
  if (k[0] <= 0 || k[4] <= 0) entry->refuse("fx and fy must be above 0; is it calibrated?");
  if (k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
    entry->refuse("expected [fx, skew, cx, 0, fy, cy, 0, 0, 1]; is it transposed?");
  }
  if (std::min(k[0], k[4]) < kShortestFocalPx) entry->refuse("fx and fy must be in pixels");
  calibration.fx = k[0];
  calibration.skew = k[1];
  calibration.cx = k[2];
  calibration.fy = k[4];
  calibration.cy = k[5];
}

void read_size(Entries& entries, Calibration& calibration) {
  const Entry* width = take(entries, {"imagewidth", "width"});
  const Entry* height = take(entries, {"imageheight", "height"});
  const Entry* both = take(entries, {"imagesize", "cameraresolution", "resolution"});
  const Entry* given = width != nullptr ? width : height;
  std::vector<double> size;
  if (width != nullptr && height != nullptr) {
    size = {width->number(width->value), height->number(height->value)};
  } else if (given == nullptr) {
    if (both == nullptr) return;
    given = both;
    size = both->numbers();
  }
  if (size.size() != 2 || size[0] < 1 || size[1] < 1) {
    given->refuse("expected both a width and a height, in pixels");
  }
  calibration.width = size[0];
  calibration.height = size[1];
}

bool is_fisheye(Entries& entries) {
  const Entry* flag = take(entries, {"fisheyemodel"});
  const Entry* model = take(entries, {"distortionmodel"});
  const std::string name = model == nullptr ? "" : plain_name(model->value.Scalar());
  if (name == "equidistant" || name == "fisheye") return true;
  if (!name.empty() && name != "plumbbob" && name != "rationalpolynomial") {
    model->refuse(fmt::format("expected plumb_bob, rational_polynomial or equidistant, not '{}'",
                              excerpt(model->value.Scalar())));
  }
  return flag != nullptr && flag->value.Scalar() != "0" && flag->value.Scalar() != "false";
}

// A file need not have a lens. But if it has one under a key that we do not know, ignoring that
// would give wrong poses.
void refuse_unknown_distortion(const Entries& entries) {
  for (const Entry& entry : entries) {
    const std::string name = plain_name(entry.key);
    if (!entry.used && (name.find("dist") != std::string::npos || name == "k1")) {
      entry.refuse("unknown key; the lens belongs under distortion_coefficients, dist or D");
    }
  }
}

Lens read_lens(Entries& entries, const std::string& file) {
  const bool fisheye = is_fisheye(entries);
  const Entry* entry = take(entries, {"distortioncoefficients", "distortioncoeffs", "distortion",
                                      "distcoeffs", "distcoeff", "distcoefs", "dist", "d"});
  if (entry == nullptr) {
    if (fisheye) refuse(file, "a fisheye needs distortion_coefficients");
    refuse_unknown_distortion(entries);
    return standard_lens({});
  }
  const std::vector<double> d = entry->numbers();
  if (fisheye ? d.size() != 4 : std::ranges::count(kStandardCounts, d.size()) == 0) {
    entry->refuse(fmt::format("expected {} coefficients, not {}",
                              fisheye ? "a fisheye's 4" : "4, 5, 8, 12 or 14", d.size()));
  }
  return fisheye ? fisheye_lens(std::span(d).first<4>()) : standard_lens(d);
}

Calibration calibration_of(const YAML::Node& root, const std::string& file) {
  Entries entries;
  for (const auto& entry : root.IsMap() ? root : YAML::Node()) {
    const YAML::Node& key = entry.first;
    entries.push_back(
        {key.Scalar(), fmt::format("{}:{}", file, key.Mark().line + 1), entry.second});
  }
  Calibration calibration;
  calibration.file = file;
  read_matrix(entries, calibration);
  read_size(entries, calibration);
  calibration.lens = read_lens(entries, file);
  return calibration;
}

}  // namespace

Calibration read_calibration(const std::filesystem::path& file) {
  std::string text = formats::read_whole_text(file, kMostCalibrationMebibytes);
  if (text.starts_with('<')) {
    refuse(file.string(), "this is XML; have OpenCV save it as .yml or .json");
  }
  if (text.starts_with("%YAML:")) text.front() = '#';  // OpenCV's first line is not YAML
  try {
    return calibration_of(YAML::Load(text), file.string());
  } catch (const YAML::Exception& error) {
    const bool has_tabs = text.find("\n\t") != std::string::npos;
    refuse(fmt::format("{}:{}", file.string(), std::max(error.mark.line, 0) + 1),
           "this is not a calibration in YAML or JSON: {}{}", excerpt(error.msg),
           has_tabs ? " (indent with spaces, not tabs)" : "");
  }
}

}  // namespace swarmfit::pose::readers
