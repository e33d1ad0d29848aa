// Lens distortion as OpenCV and ROS model it, and its inverse.
#pragma once

#include <array>
#include <optional>
#include <span>

namespace swarmfit::pose {

struct Point2 {
  double x;
  double y;
};

struct Lens {
  // k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x, tau y. Those left off the end are 0.
  static Lens standard(std::span<const double> coefficients);
  // The equidistant model, a polynomial in the angle from the axis.
  static Lens fisheye(std::span<const double, 4> coefficients);

  // Both points are in focal lengths from the principal point. Empty if no ray lands at `seen`.
  [[nodiscard]] std::optional<Point2> undistort(Point2 seen) const;

  // The radial magnification is a ratio of two polynomials in the squared radius.
  std::array<double, 4> numerator{};
  std::array<double, 4> denominator{};
  std::array<double, 2> tangential{};
  std::array<double, 4> prism{};
  std::array<double, 2> tilt{};
  bool is_fisheye = false;
  double reach = 0;  // the radius up to which the model is one to one
};

}  // namespace swarmfit::pose
