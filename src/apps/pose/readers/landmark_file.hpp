// Opens landmarks in any of the supported formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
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
  dlib5,
  openface,
  celeba,
  wflw,
  coco,
  openpose,
  mediapipe
};

// `path` is a file, a folder, a glob, or `-` for a table on standard input. Throws InputError
// unless it holds at least one face. `warn` is called for the first few rows that cannot be read,
// either now or during `read`.
std::unique_ptr<LandmarkSource> open_landmarks(const std::filesystem::path& path,
                                               const formats::Warn& warn,
                                               LandmarkFormat format = LandmarkFormat::automatic);
std::unique_ptr<LandmarkSource> open_landmarks(std::string name, const formats::MemoryArray& array,
                                               const formats::Warn& warn, LandmarkFormat format);

// Likewise, but it reads no further into a pipe than it is asked to, since the rest may not be
// there yet. So it cannot tell the unit of a pipe's coordinates.
std::unique_ptr<LandmarkSource> open_live_landmarks(const std::filesystem::path& path,
                                                    const formats::Warn& warn,
                                                    LandmarkFormat format);

// Whether the format, or for MediaPipe's count of points the coordinates, say that they are shares
// of the image. The function gives the coordinates, and is called only if they matter.
bool are_shares(LandmarkFormat format, int points,
                const std::function<std::vector<double>()>& coordinates);

// The files that a folder or a glob stands for, in natural order. Any other path stands for itself.
std::vector<std::filesystem::path> landmark_files(const std::filesystem::path& path);

}  // namespace swarmfit::pose::readers
