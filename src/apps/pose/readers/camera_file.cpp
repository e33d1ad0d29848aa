// Calibration files from OpenCV and ROS, whose keys have many spellings.
#include "apps/pose/readers/camera_file.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <vector>

#include "apps/pose/readers/camera_entries.hpp"
#include "apps/refuse.hpp"
#include "base/text.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::array<std::size_t, 6> kStandardCounts{0, 4, 5, 8, 12, 14};

// Writers differ in letter case and in what they put between words.
std::string plain_name(std::string_view text) {
  std::string name = lowercase(text);
  std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return name;
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// The entry that has one of these names, or null.
const Entry* take(Entries& entries, std::initializer_list<std::string_view> names) {
  const Entry* found = nullptr;
  for (Entry& entry : entries) {
    if (!is_among(plain_name(entry.key), names)) continue;
    if (found != nullptr) entry.refuse("this was already given at " + found->place);
    entry.used = true;
    found = &entry;
  }
  return found;
}

void read_matrix(Entries& entries, Calibration& calibration) {
  const Entry* entry = take(entries, {"cameramatrix", "intrinsicmatrix", "mtx", "k"});
  if (entry == nullptr) entry = take(entries, {"matrix"});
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

// ROS calibrates the whole sensor, and says beside that which part of it an image shows.
void apply_region_and_binning(Entries& entries, Calibration& calibration) {
  if (const Entry* region = take(entries, {"roi"}); region != nullptr && region->value.IsMap()) {
    const auto part = [&](const char* key) {
      return region->value[key] ? region->number(region->value[key]) : 0;
    };
    calibration.cx -= part("x_offset");
    calibration.cy -= part("y_offset");
    if (calibration.width > 0 && part("width") > 0 && part("height") > 0) {
      calibration.width = part("width");
      calibration.height = part("height");
    }
  }
  const auto binning = [&](std::string_view key) {
    const Entry* entry = take(entries, {key});
    return entry == nullptr ? 1 : std::max(entry->number(entry->value), 1.0);
  };
  const double across = binning("binningx");
  const double down = binning("binningy");
  for (double* x : {&calibration.fx, &calibration.skew, &calibration.cx, &calibration.width})
    *x /= across;
  for (double* y : {&calibration.fy, &calibration.cy, &calibration.height}) *y /= down;
}

// Empty if the entry does not say. A `model` may be the camera's make, and `pinhole` goes with
// either.
std::optional<bool> says_fisheye(const Entry& entry) {
  const std::string key = plain_name(entry.key);
  if (is_among(key, {"fisheye", "fisheyemodel", "isfisheye", "usefisheye"})) return entry.truth();
  const bool is_of_the_lens = key == "distortionmodel";
  if (!is_of_the_lens &&
      !is_among(key, {"model", "cameramodel", "lensmodel", "modeltype", "cameratype"}))
    return {};
  const std::string name = plain_name(entry.value.Scalar());
  if (is_among(name, {"equidistant", "equi", "fisheye", "opencvfisheye", "pinholeequi",
                      "kannalabrandt", "kannalabrandt4", "kb4"})) {
    return true;
  }
  if (is_among(name, {"plumbbob", "rationalpolynomial", "radtan", "pinholeradtan", "brownconrady",
                      "opencv", "fullopencv"})) {
    return false;
  }
  const bool is_another =
      name.ends_with("fisheye") ||
      is_among(name, {"omni", "mei", "ucm", "eucm", "ds", "doublesphere", "fov", "scaramuzza"});
  if (is_another || (is_of_the_lens && !name.empty())) {
    entry.refuse(fmt::format("expected plumb_bob, rational_polynomial or equidistant, not '{}'",
                             excerpt(entry.value.Scalar())));
  }
  return {};
}

std::optional<bool> is_fisheye(Entries& entries) {
  std::optional<bool> fisheye;
  for (Entry& entry : entries) {
    fisheye = std::max(fisheye, says_fisheye(entry));
    entry.used = entry.used || plain_name(entry.key) == "distortionmodel";
  }
  return fisheye;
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

Lens read_lens(Entries& entries, const std::string& file, const formats::Warn& warn) {
  const std::optional<bool> stated = is_fisheye(entries);
  const bool fisheye = stated.value_or(false);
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
  if (warn && !stated && d.size() == 4 && std::ranges::count(d, 0.0) < 4) {
    warn(fmt::format(
        "{}: four coefficients may be a fisheye's, and are read as k1, k2, p1 and p2 of "
        "an ordinary lens; say `fisheye: true` or `fisheye: false` beside them",
        entry->place));
  }
  return fisheye ? fisheye_lens(std::span(d).first<4>()) : standard_lens(d);
}

Calibration calibration_of(Entries entries, const std::string& file, const formats::Warn& warn) {
  Calibration calibration;
  calibration.file = file;
  read_matrix(entries, calibration);
  read_size(entries, calibration);
  apply_region_and_binning(entries, calibration);
  calibration.lens = read_lens(entries, file, warn);
  return calibration;
}

}  // namespace

Calibration read_calibration(const std::filesystem::path& file, const formats::Warn& warn) {
  return calibration_of(read_entries(file), file.string(), warn);
}

Calibration make_calibration(const std::vector<double>& matrix,
                             const std::vector<double>& distortion, std::optional<bool> is_fisheye,
                             const formats::Warn& warn) {
  const std::string place = "pose.camera";
  Entries entries{{"matrix", place, YAML::Node(matrix)}};
  if (!distortion.empty()) entries.push_back({"distortion", place, YAML::Node(distortion)});
  if (is_fisheye) entries.push_back({"fisheye", place, YAML::Node(*is_fisheye)});
  return calibration_of(std::move(entries), place, warn);
}

}  // namespace swarmfit::pose::readers
