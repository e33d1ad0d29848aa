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

class Lens {
 public:
  // k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x, tau y. Those left off the end are 0.
  static Lens standard(std::span<const double> coefficients);
  // The equidistant model, a polynomial in the angle from the axis.
  static Lens fisheye(std::span<const double, 4> coefficients);

  // Both points are in focal lengths from the principal point. Empty if no ray lands at `seen`.
  [[nodiscard]] std::optional<Point2> undistort(Point2 seen) const;

 private:
  // A function of the squared radius, and its derivative.
  struct Sloped {
    double value;
    double slope;
  };

  struct Bent {
    Point2 point;
    Point2 by_x;  // the derivatives
    Point2 by_y;
  };

  [[nodiscard]] Sloped magnification(double squared_radius) const;
  [[nodiscard]] Bent bend(Point2 ray) const;
  [[nodiscard]] std::optional<Point2> unbend(Point2 target) const;
  [[nodiscard]] Point2 untilt(Point2 seen) const;
  void find_reach(double limit);

  std::array<double, 4> numerator_{};
  std::array<double, 4> denominator_{};
  std::array<double, 2> tangential_{};
  std::array<double, 4> prism_{};
  std::array<double, 2> tilt_{};
  bool fisheye_ = false;
  double reach_ = 0;  // the radius up to which the model is one to one
};

}  // namespace swarmfit::pose
