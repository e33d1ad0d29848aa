#include "swarmfit/io/landmark_file.hpp"

#include <utility>

#include "swarmfit/io/landmark_formats.hpp"
#include "swarmfit/io/text.hpp"

namespace swarmfit {

std::unique_ptr<LandmarkSource> open_landmarks(const std::filesystem::path& file, Warn warn) {
  const std::string extension = lowercase(file.extension().string());
  if (extension == ".npy") return open_landmark_npy(file, std::move(warn));
  return open_landmark_table(file, std::move(warn));
}

}  // namespace swarmfit
