#include "swarmfit/pose/camera.hpp"

#include <algorithm>
#include <cmath>

#include "swarmfit/core/error.hpp"
#include "swarmfit/math/geometry.hpp"

namespace swarmfit {

Pinhole resolve_camera(Camera& camera, bool normalized, const std::string& file) {
  const bool sized = camera.width > 0 && camera.height > 0;
  if (!sized && (normalized || !camera.cx || !camera.cy)) {
    throw InputError(file +
                     ": does not say how large the images are; give --image-size WIDTHxHEIGHT, or "
                     "pose.camera.width and height in a job");
  }
  const double cx = camera.cx.value_or(camera.width / 2);
  const double cy = camera.cy.value_or(camera.height / 2);
  const double width = sized ? camera.width : 2 * cx;
  const double height = sized ? camera.height : 2 * cy;

  const double side = camera.hfov_deg ? width : std::max(width, height);
  const double angle = camera.hfov_deg.value_or(kDefaultFieldOfView) * kRadiansPerDegree;
  const double from_angle = side / 2 / std::tan(angle / 2);
  const Range focal = camera.focal_px.value_or(Range{from_angle, from_angle});
  if (!(focal.min > 0)) throw InputError("pose.camera: needs width and height, or focal_px");

  camera.cx = cx;
  camera.cy = cy;
  camera.focal_px = focal;
  camera.hfov_deg.reset();
  return {width, height, cx, cy, focal};
}

}  // namespace swarmfit
