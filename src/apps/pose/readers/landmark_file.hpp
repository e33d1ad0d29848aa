// Opens landmarks in any of the supported formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "formats/broken_rows.hpp"
#include "formats/npy_type.hpp"

namespace swarmfit::pose::readers {

enum class LandmarkFormat : std::uint8_t {
  automatic,
  csv,
  npy,
  pts,
  dlib,
  openface,
  celeba,
  wflw,
  coco,
  openpose,
  mediapipe
};

// `path` is a file, a folder or a glob. Throws InputError unless it holds at least one face. `warn`
// is called for the first few rows that cannot be read, either now or during `read`.
std::unique_ptr<LandmarkSource> open_landmarks(const std::filesystem::path& path,
                                               const formats::Warn& warn,
                                               LandmarkFormat format = LandmarkFormat::automatic);
std::unique_ptr<LandmarkSource> open_landmarks(std::string name, const formats::MemoryArray& array,
                                               const formats::Warn& warn, LandmarkFormat format);

// The files that a folder or a glob stands for, in natural order. Any other path stands for itself.
std::vector<std::filesystem::path> landmark_files(const std::filesystem::path& path);

}  // namespace swarmfit::pose::readers
