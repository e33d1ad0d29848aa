#pragma once

#include <string>

#include "swarmfit/pose/options.hpp"

namespace swarmfit {

// A camera with nothing left open.
struct Pinhole {
  double width;
  double height;
  double cx;
  double cy;
  Range focal;

  [[nodiscard]] bool fits_focal() const { return focal.min < focal.max; }
};

// Across the image's longer side, where nothing is known.
inline constexpr double kDefaultFieldOfView = 60;

// Fills in `camera` too. Throws InputError, naming `file`, if the image's centre is unknown.
Pinhole resolve_camera(Camera& camera, bool normalized, const std::string& file);

}  // namespace swarmfit
