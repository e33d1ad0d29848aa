// The distortion polynomials with their derivatives, and their inversion by Newton's method.
#include "apps/pose/lens.hpp"

#include <algorithm>
#include <cmath>

#include "portable/numeric/geometry.hpp"

namespace swarmfit::pose {
namespace {

constexpr double kWidestRay = 85 * kRadiansPerDegree;
constexpr double kTolerance = 1e-10;  // in focal lengths
constexpr int kMostSteps = 100;

double squared_length(Point2 p) { return square(p.x) + square(p.y); }

Point2 operator-(Point2 a, Point2 b) { return {a.x - b.x, a.y - b.y}; }

double determinant(Point2 a, Point2 b) { return a.x * b.y - a.y * b.x; }

// A function of the squared radius, and its derivative.
struct Sloped {
  double value;
  double slope;
};

Sloped magnification(const Lens& lens, double squared_radius) {
  const auto polynomial = [s = squared_radius](const std::array<double, 4>& k) {
    return Sloped{1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3]))),
                  k[0] + s * (2 * k[1] + s * (3 * k[2] + s * 4 * k[3]))};
  };
  const Sloped above = polynomial(lens.numerator);
  const Sloped below = polynomial(lens.denominator);
  const double value = above.value / below.value;
  return {value, (above.slope - value * below.slope) / below.value};
}

// Finds the radius at which the polynomial turns back. Solutions beyond it are not real rays.
double find_reach(const Lens& lens, double limit) {
  constexpr double kStep = 1e-3;
  double reach = 0;
  double reached = 0;
  while (reach < limit) {
    const double radius = reach + kStep;
    const double bent = radius * magnification(lens, square(radius)).value;
    if (!(bent > reached)) break;
    reached = bent;
    reach = radius;
  }
  return reach;
}

struct Bent {
  Point2 point;
  Point2 by_x;  // the derivatives
  Point2 by_y;
};

Bent bend(const Lens& lens, Point2 ray) {
  const auto [x, y] = ray;
  const auto [p1, p2] = lens.tangential;
  const auto [s1, s2, s3, s4] = lens.prism;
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
std::optional<Point2> unbend(const Lens& lens, Point2 target) {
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
  return std::nullopt;
}

// From a tilted sensor to one that is square to the axis.
Point2 untilt(const Lens& lens, Point2 seen) {
  if (lens.tilt[0] == 0 && lens.tilt[1] == 0) return seen;
  const Rotation<double> tilt =
      rotation_of(-lens.tilt[1] / kRadiansPerDegree, -lens.tilt[0] / kRadiansPerDegree, 0.0);
  const Vector3<double> ray = rotate_back(tilt, tilt.z + Vector3<double>{seen.x, seen.y, 0});
  return {ray.x / ray.z, ray.y / ray.z};
}

}  // namespace

Lens Lens::standard(std::span<const double> coefficients) {
  const auto at = [&](std::size_t i) { return i < coefficients.size() ? coefficients[i] : 0; };
  Lens lens;
  lens.numerator = {at(0), at(1), at(4), 0};
  lens.tangential = {at(2), at(3)};
  lens.denominator = {at(5), at(6), at(7), 0};
  lens.prism = {at(8), at(9), at(10), at(11)};
  lens.tilt = {at(12), at(13)};
  lens.reach = find_reach(lens, std::tan(kWidestRay));
  return lens;
}

Lens Lens::fisheye(std::span<const double, 4> coefficients) {
  Lens lens;
  std::ranges::copy(coefficients, lens.numerator.begin());
  lens.is_fisheye = true;
  lens.reach = find_reach(lens, kWidestRay);
  return lens;
}

std::optional<Point2> Lens::undistort(Point2 seen) const {
  const std::optional<Point2> ray = unbend(*this, untilt(*this, seen));
  if (!ray || !is_fisheye) return ray;
  const double angle = std::sqrt(squared_length(*ray));
  const double stretch = angle > 0 ? std::tan(angle) / angle : 1;
  return Point2{stretch * ray->x, stretch * ray->y};
}

}  // namespace swarmfit::pose
