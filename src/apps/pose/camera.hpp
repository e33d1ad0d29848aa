// From what a job and its files say of the camera to the ideal pinhole that the solver assumes.
#pragma once

#include <optional>
#include <string>

#include "apps/pose/lens.hpp"
#include "apps/pose/options.hpp"

namespace swarmfit::pose {

// A camera with nothing left open.
struct Pinhole {
  double width;
  double height;
  double cx;
  double cy;
  Range focal;

  [[nodiscard]] bool fits_focal() const { return focal.lower < focal.upper; }
};

// Across the image's longer side, where nothing is known.
inline constexpr double kDefaultFieldOfView = 60;

// For an image of this size, or of the camera's own if `width` is not above 0. Empty if that leaves
// the centre or the scale of the coordinates unknown, or if the calibration does not suit the size.
std::optional<Pinhole> pinhole_for(const PoseOptions& options, double width, double height);

// The same, but throws InputError with the cause, naming the landmarks' `file`.
Pinhole require_pinhole(const PoseOptions& options, double width, double height,
                        const std::string& file);

// Where `pinhole` would have seen what the calibrated camera saw. Both points are in pixels from
// the principal point. Empty where the lens model has no inverse.
std::optional<Point2> undistort(const Calibration& calibration, const Pinhole& pinhole,
                                Point2 seen);

}  // namespace swarmfit::pose
