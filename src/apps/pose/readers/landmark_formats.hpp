// The readers that `open_landmarks` chooses from, and the parts that they share.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <unordered_map>

#include "apps/pose/readers/landmark_file.hpp"
#include "apps/refuse.hpp"
#include "formats/npy_file.hpp"
#include "formats/row_reader.hpp"

namespace swarmfit::pose::readers {

namespace fs = std::filesystem;

inline constexpr std::size_t kMostPoints = 10'000;

// For XML and JSON, which are parsed whole.
inline constexpr std::size_t kMostLandmarkMebibytes = 256;

// These read a block of faces at a time.
std::unique_ptr<LandmarkSource> open_landmark_file(const fs::path& file, const formats::Warn& warn,
                                                   LandmarkFormat format);
std::unique_ptr<LandmarkSource> open_landmark_folder(const fs::path& path,
                                                     const formats::Warn& warn,
                                                     LandmarkFormat format);
std::unique_ptr<LandmarkSource> open_landmark_table(const fs::path& file, const formats::Warn& warn,
                                                    LandmarkFormat format, formats::Pace pace);
std::unique_ptr<LandmarkSource> open_landmark_npy(formats::NpyFile file, const formats::Warn& warn);

// A face as its file has it, before it is checked and padded.
struct ParsedFace {
  std::string image;
  std::vector<double> coordinates;  // empty for a face that is listed without its points
  std::vector<double> confidences;
  std::array<double, 2> image_size{formats::kMissing, formats::kMissing};
  // It makes the file one frame of a video. An empty name leaves the person to be found by
  // position.
  std::optional<std::string> person;
  std::string fault;  // why the face cannot be read
};

// These parse the whole file at once, and `collect_faces` makes a source of what they find.
std::vector<ParsedFace> parse_pts(const fs::path& file);
std::vector<ParsedFace> parse_dlib(const fs::path& file);
std::vector<ParsedFace> parse_json(const fs::path& file, LandmarkFormat format);

// A face is broken unless it has the most common number of points, or none.
std::unique_ptr<LandmarkSource> collect_faces(const fs::path& file, std::vector<ParsedFace> parsed,
                                              const formats::Warn& warn);

// Throws InputError if there are no points, or too many.
void check_face_counts(const std::string& file, const std::vector<ParsedFace>& parsed,
                       std::size_t points);
// Throws InputError if it is above `kMostPoints`.
void check_point_count(const std::string& file, std::size_t points);

bool is_folder_or_glob(const fs::path& path);
// The folder itself, or the part of a glob before its wildcards.
fs::path fixed_folder(const fs::path& path);

// Tells the faces of one image apart: a.jpg, a.jpg#2, a.jpg#3.
class FaceIds {
 public:
  std::string next(const std::string& image) {
    const std::size_t count = ++counts_[image];
    return count == 1 ? image : image + '#' + std::to_string(count);
  }

 private:
  std::unordered_map<std::string, std::size_t> counts_;
};

// Sets both the width and the height to NaN unless both are usable.
inline void drop_half_size(std::span<double, 2> size) {
  const bool usable = size[0] > 0 && size[1] > 0;
  if (!usable) size[0] = size[1] = formats::kMissing;
}

// If a point lacks one coordinate, this removes the other too.
inline void drop_half_points(std::span<double> coordinates) {
  for (std::size_t i = 0; i < coordinates.size(); i += 2) {
    if (std::isunordered(coordinates[i], coordinates[i + 1])) {
      coordinates[i] = coordinates[i + 1] = formats::kMissing;
    }
  }
}

}  // namespace swarmfit::pose::readers
