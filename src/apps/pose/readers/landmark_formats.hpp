// The readers that `open_landmarks` chooses from, and the parts that they share.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "apps/pose/readers/landmark_file.hpp"
#include "formats/broken_rows.hpp"

namespace swarmfit::formats {
class NpyFile;
struct Json;
}  // namespace swarmfit::formats

namespace swarmfit::pose::readers {

inline constexpr std::size_t kMostPoints = 10'000;

// For XML and JSON, which are parsed whole.
inline constexpr std::size_t kMostLandmarkMebibytes = 256;

std::unique_ptr<LandmarkSource> open_landmark_file(const std::filesystem::path& file,
                                                   formats::Warn warn, LandmarkFormat format);
std::unique_ptr<LandmarkSource> open_landmark_folder(const std::filesystem::path& path,
                                                     formats::Warn warn, LandmarkFormat format);

std::unique_ptr<LandmarkSource> open_landmark_table(const std::filesystem::path& file,
                                                    formats::Warn warn, LandmarkFormat format);
std::unique_ptr<LandmarkSource> open_landmark_npy(formats::NpyFile file, formats::Warn warn);
std::unique_ptr<LandmarkSource> open_landmark_pts(const std::filesystem::path& file);
std::unique_ptr<LandmarkSource> open_landmark_dlib(const std::filesystem::path& file,
                                                   formats::Warn warn);
std::unique_ptr<LandmarkSource> open_landmark_coco(const std::filesystem::path& file,
                                                   const formats::Json& root, formats::Warn warn);
std::unique_ptr<LandmarkSource> open_landmark_openpose(const std::filesystem::path& file,
                                                       const formats::Json& root,
                                                       formats::Warn warn);

// Marks the source as normalized if its faces look like MediaPipe's.

std::unique_ptr<LandmarkSource> recognise_mediapipe(std::unique_ptr<LandmarkSource> source);

// Throws InputError if it is above `kMostPoints`.
void check_point_count(const std::string& file, std::size_t points);

bool is_folder_or_glob(const std::filesystem::path& path);
// The folder itself, or the part of a glob before its wildcards.
std::filesystem::path fixed_folder(const std::filesystem::path& path);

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
