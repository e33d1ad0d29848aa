// An ideal camera, and lens distortion as OpenCV and ROS model it, inverted by Newton's method.
#pragma once

#include "portable/numeric/geometry.hpp"
#include "portable/numeric/range.hpp"

namespace swarmfit::pose {

struct Point2 {
  double x;
  double y;
};

// A camera with nothing left open.
struct Pinhole {
  double width;
  double height;
  double cx;
  double cy;
  Range focal;

  [[nodiscard]] SWARMFIT_MATH bool fits_focal() const { return focal.lower < focal.upper; }
};

struct Lens {
  // The radial magnification is a ratio of two polynomials in the squared radius.
  Array<double, 4> numerator{};
  Array<double, 4> denominator{};
  Array<double, 2> tangential{};
  Array<double, 4> prism{};
  Array<double, 2> tilt{};
  bool is_fisheye = false;
  double reach = 0;  // the radius up to which the model is one to one
};

// How a calibrated camera differs from a pinhole. The numbers are in pixels.
struct Optics {
  double fx = 0;
  double fy = 0;
  double skew = 0;
  Lens lens;
};

SWARMFIT_MATH double squared_length(Point2 p) { return square(p.x) + square(p.y); }

SWARMFIT_MATH Point2 operator-(Point2 a, Point2 b) { return {a.x - b.x, a.y - b.y}; }

SWARMFIT_MATH double determinant(Point2 a, Point2 b) { return a.x * b.y - a.y * b.x; }

// A function of the squared radius, and its derivative.
struct Sloped {
  double value;
  double slope;
};

SWARMFIT_MATH Sloped magnification(const Lens& lens, double squared_radius) {
  const auto polynomial = [s = squared_radius](const Array<double, 4>& k) {
    return Sloped{1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3]))),
                  k[0] + s * (2 * k[1] + s * (3 * k[2] + s * 4 * k[3]))};
  };
  const Sloped above = polynomial(lens.numerator);
  const Sloped below = polynomial(lens.denominator);
  const double value = above.value / below.value;
  return {value, (above.slope - value * below.slope) / below.value};
}

struct Bent {
  Point2 point;
  Point2 by_x;  // the derivatives
  Point2 by_y;
};

SWARMFIT_MATH Bent bend(const Lens& lens, Point2 ray) {
  const auto [x, y] = ray;
  const auto [p1, p2] = lens.tangential.items;
  const auto [s1, s2, s3, s4] = lens.prism.items;
  const double r2 = squared_length(ray);
  const Sloped radial = magnification(lens, r2);
  const double gain = radial.value + 2 * (p2 * x + p1 * y);
  const Point2 by_r2{x * radial.slope + p2 + s1 + 2 * s2 * r2,
                     y * radial.slope + p1 + s3 + 2 * s4 * r2};
  return {.point = {x * gain + r2 * (p2 + s1 + s2 * r2), y * gain + r2 * (p1 + s3 + s4 * r2)},
          .by_x = {gain + 2 * x * (p2 + by_r2.x), 2 * (p2 * y + x * by_r2.y)},
          .by_y = {2 * (p1 * x + y * by_r2.x), gain + 2 * y * (p1 + by_r2.y)}};
}

// Newton's method from the axis. A step is halved until it comes closer and stays within reach.
SWARMFIT_MATH Point2 unbend(const Lens& lens, Point2 target) {
  constexpr double kTolerance = 1e-10;  // in focal lengths
  constexpr int kMostSteps = 100;
  Point2 ray{0, 0};
  Point2 step = Point2{0, 0} - target;
  double error = squared_length(target);
  for (int round = 0; round < kMostSteps; ++round) {
    if (error < square(kTolerance)) return ray;
    const Point2 next = ray - step;
    const Bent bent = bend(lens, next);
    const Point2 miss = bent.point - target;
    if (squared_length(next) < square(lens.reach) && squared_length(miss) < error) {
      const double area = determinant(bent.by_x, bent.by_y);
      step = {determinant(miss, bent.by_y) / area, determinant(bent.by_x, miss) / area};
      ray = next;
      error = squared_length(miss);
    } else {
      step = {step.x / 2, step.y / 2};
    }
  }
  return {not_a_number(), not_a_number()};
}

SWARMFIT_MATH Rotation<double> sensor_of(const Lens& lens) {
  return rotation_of(-lens.tilt[1] / kRadiansPerDegree, -lens.tilt[0] / kRadiansPerDegree, 0.0);
}

// From a tilted sensor to one that is square to the axis.
SWARMFIT_MATH Point2 untilt(const Lens& lens, Point2 seen) {
  if (lens.tilt[0] == 0 && lens.tilt[1] == 0) return seen;
  const Rotation<double> sensor = sensor_of(lens);
  const Vector3<double> ray = rotate_back(sensor, sensor.z + Vector3<double>{seen.x, seen.y, 0});
  return {ray.x / ray.z, ray.y / ray.z};
}

// The inverse of `untilt`.
SWARMFIT_MATH Point2 tilt(const Lens& lens, Point2 square_on) {
  const Rotation<double> sensor = sensor_of(lens);
  const Vector3<double> ray = rotate(sensor, Vector3<double>{square_on.x, square_on.y, 1});
  const double reach = sensor.z.z / ray.z;
  return {reach * ray.x - sensor.z.x, reach * ray.y - sensor.z.y};
}

// Both points are in focal lengths from the principal point. NaN if no ray lands at `seen`.
SWARMFIT_MATH Point2 undistort(const Lens& lens, Point2 seen) {
  const Point2 ray = unbend(lens, untilt(lens, seen));
  if (!lens.is_fisheye) return ray;
  const double angle = square_root(squared_length(ray));
  const double stretch = angle > 0 ? SWARMFIT_LIBM(tan)(angle) / angle : 1;
  return {stretch * ray.x, stretch * ray.y};
}

// Where `pinhole` would have seen what the calibrated camera saw. Both points are in pixels from
// the principal point.
SWARMFIT_MATH Point2 undistort(const Optics& optics, const Pinhole& pinhole, Point2 seen) {
  const double focal = pinhole.focal.lower;
  const double y = seen.y / focal * optics.fx / optics.fy;
  const Point2 ray = undistort(optics.lens, {seen.x / focal - y * optics.skew / optics.fx, y});
  return {focal * ray.x, focal * ray.y};
}

// The inverse of that. NaN beyond the lens's reach.
SWARMFIT_MATH Point2 distort(const Optics& optics, const Pinhole& pinhole, Point2 ideal) {
  const double focal = pinhole.focal.lower;
  const double radius = square_root(squared_length(ideal)) / focal;
  const double reach = optics.lens.is_fisheye ? arc_tangent(radius, 1.0) : radius;
  if (reach > optics.lens.reach) return {not_a_number(), not_a_number()};
  const double scale = (radius > 0 ? reach / radius : 1) / focal;
  const auto [x, y] =
      tilt(optics.lens, bend(optics.lens, {scale * ideal.x, scale * ideal.y}).point);
  return {focal * (x + y * optics.skew / optics.fx), focal * y * optics.fy / optics.fx};
}

}  // namespace swarmfit::pose
