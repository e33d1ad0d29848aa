// Works out an image's size, principal point and focal length from whatever is stated.
#include "apps/pose/camera.hpp"

#include <algorithm>
#include <cmath>

#include "apps/refuse.hpp"
#include "portable/numeric/geometry.hpp"

namespace swarmfit::pose {
namespace {

struct Size {
  double width;
  double height;

  [[nodiscard]] bool known() const { return width > 0 && height > 0; }
};

// The image's own size comes first, since the coordinates were measured in that image.
Size size_in_force(const Camera& camera, Size image) {
  if (image.known()) return image;
  const Size stated{camera.width, camera.height};
  if (stated.known() || !camera.calibration) return stated;
  return {camera.calibration->width, camera.calibration->height};
}

// Scales a calibration to the image. Another aspect ratio means a crop or a rotation, and the sizes
// do not tell which, so the result is then empty.
std::optional<Pinhole> calibrated(const Calibration& calibration, Size size) {
  constexpr double kRoundingPx = 1;
  const bool sized = calibration.width > 0;
  const double scale = sized ? size.width / calibration.width : 1;
  if (sized && std::abs(scale * calibration.height - size.height) > kRoundingPx) return {};
  const double focal = scale * calibration.fx;
  return Pinhole{
      size.width, size.height, scale * calibration.cx, scale * calibration.cy, {focal, focal}};
}

Pinhole stated(const Camera& camera, Size size) {
  const double side = camera.hfov_deg ? size.width : std::max(size.width, size.height);
  const double angle = camera.hfov_deg.value_or(kDefaultFieldOfView) * kRadiansPerDegree;
  const double focal = side / 2 / std::tan(angle / 2);
  return {size.width, size.height, camera.cx.value_or(size.width / 2),
          camera.cy.value_or(size.height / 2), camera.focal_px.value_or(Range{focal, focal})};
}

}  // namespace

std::optional<Pinhole> pinhole_for(const PoseOptions& options, double width, double height) {
  const Camera& camera = options.camera;
  const std::optional<Calibration>& calibration = camera.calibration;
  const Size size = size_in_force(camera, {width, height});
  if (size.known()) return calibration ? calibrated(*calibration, size) : stated(camera, size);

  // The principal point can stand in for the size, unless coordinates are measured against it.
  if (options.normalized) return {};
  if (calibration && !options.mirrored) {
    return calibrated(*calibration, {2 * calibration->cx, 2 * calibration->cy});
  }
  if (!camera.cx || !camera.cy) return {};
  const Pinhole pinhole = stated(camera, {2 * *camera.cx, 2 * *camera.cy});
  return pinhole.focal.lower > 0 ? std::optional(pinhole) : std::nullopt;
}

Pinhole require_pinhole(const PoseOptions& options, double width, double height,
                        const std::string& file) {
  if (const auto pinhole = pinhole_for(options, width, height)) return *pinhole;
  const std::optional<Calibration>& calibration = options.camera.calibration;
  const Size size = size_in_force(options.camera, {width, height});
  if (calibration && size.known()) {
    refuse(calibration->file,
           "calibrates images of {}x{}, and the {}x{} of {} is no scaled copy of "
           "that; calibrate at this size, or give focal_px, cx and cy instead",
           calibration->width, calibration->height, size.width, size.height, file);
  }
  refuse(file,
         "does not say how large the images are; give --image-size WIDTHxHEIGHT, or "
         "pose.camera.width and height in a job");
}

}  // namespace swarmfit::pose
