// From what a job and its files say of the camera to the ideal pinhole that the solver assumes.
#pragma once

#include <optional>
#include <string>

#include "apps/pose/options.hpp"

namespace swarmfit::pose {

// Across the image's longer side, where nothing is known.
inline constexpr double kDefaultFieldOfView = 60;

// For an image of this size, or of the camera's own if `width` is not above 0. Empty if that leaves
// the centre or the scale of the coordinates unknown, or if the calibration does not suit the size.
std::optional<Pinhole> pinhole_for(const PoseOptions& options, double width, double height);

// The same, but throws InputError with the cause, naming the landmarks' `file`.
Pinhole require_pinhole(const PoseOptions& options, double width, double height,
                        const std::string& file);

}  // namespace swarmfit::pose
