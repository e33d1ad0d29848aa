// The readers behind `open_landmarks`, one to a file, and what they share.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

#include "swarmfit/io/landmark_file.hpp"

namespace swarmfit {

inline constexpr std::size_t kMostPoints = 10'000;
inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

std::unique_ptr<LandmarkSource> open_landmark_table(const std::filesystem::path& file, Warn warn);
std::unique_ptr<LandmarkSource> open_landmark_npy(const std::filesystem::path& file, Warn warn);

// A point that lacks one coordinate lacks both.
inline void drop_half_points(std::span<double> coordinates) {
  for (std::size_t i = 0; i < coordinates.size(); i += 2) {
    if (std::isunordered(coordinates[i], coordinates[i + 1])) {
      coordinates[i] = coordinates[i + 1] = kMissing;
    }
  }
}

// Tells of the first few broken rows, and builds no message for the rest.
class BrokenRows {
 public:
  explicit BrokenRows(Warn warn) : warn_(std::move(warn)) {}

  template <class Describe>
  void report(const Describe& describe) {
    if (!warn_) return;
    if (count_ < kMostWarnings) warn_(describe());
    if (count_ == kMostWarnings) warn_("more rows cannot be read; look for the status bad_row");
    ++count_;
  }

 private:
  static constexpr std::size_t kMostWarnings = 5;

  Warn warn_;
  std::size_t count_ = 0;
};

}  // namespace swarmfit
