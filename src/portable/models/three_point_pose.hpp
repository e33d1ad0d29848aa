// A rough pose from three landmarks. It solves for a weak perspective along the first one's ray
// (Alter, 1994), and then corrects the other two for their depths (DeMenthon and Davis, 1995).
#pragma once

#include "portable/models/camera.hpp"
#include "portable/models/pose.hpp"

namespace swarmfit::pose {

SWARMFIT_MATH Vector3<double> unit(const Vector3<double>& v) {
  return scaled(1 / square_root(dot(v, v)), v);
}

// Its z runs along `first`, and its y lies in the plane of the two.
SWARMFIT_MATH Rotation<double> frame_of(const Vector3<double>& first,
                                        const Vector3<double>& second) {
  const Vector3<double> z = unit(first);
  const Vector3<double> x = unit(cross(second, z));
  return {x, cross(z, x), z};
}

// A ray is a landmark's place in the image, with the focal length as z. The triangle may lean
// either way, and a `lean` of 1 or -1 chooses. The result is NaN if the points lie on a line.
SWARMFIT_MATH View<double> three_point_pose(const Array<Vector3<double>, 3>& points,
                                            const Array<Vector3<double>, 3>& rays, double lean) {
  constexpr int kRounds = 2;
  const Vector3<double> side_b = points[1] + scaled(-1.0, points[0]);
  const Vector3<double> side_c = points[2] + scaled(-1.0, points[0]);
  const double bb = dot(side_b, side_b);
  const double cc = dot(side_c, side_c);
  const double bc = dot(side_b, side_c);

  // The other two landmarks, as a camera that looks at the first would see them at a depth of 1.
  const Vector3<double> sight = unit(rays[0]);
  const auto across = [&](const Vector3<double>& ray) {
    return scaled(1 / dot(ray, sight), ray) + scaled(-1.0, sight);
  };
  const Vector3<double> seen_b = across(rays[1]);
  const Vector3<double> seen_c = across(rays[2]);

  double depth = 1;
  double behind_b = 0;
  double behind_c = 0;
  Vector3<double> b{};
  Vector3<double> c{};
  for (int round = 0; round < kRounds; ++round) {
    b = scaled(1 + behind_b / depth, seen_b);
    c = scaled(1 + behind_c / depth, seen_c);
    // The sides must keep their lengths and their angle, which is a quadratic in the squared depth.
    const double area = bb * cc - bc * bc;
    const double half = (bb * dot(c, c) + cc * dot(b, b)) / 2 - bc * dot(b, c);
    const double seen_area = dot(b, b) * dot(c, c) - square(dot(b, c));
    const double squared =
        area / (half + square_root(greater(half * half - area * seen_area, 0.0)));
    depth = square_root(squared);
    behind_b = lean * square_root(greater(bb - squared * dot(b, b), 0.0));
    behind_c = (bc < squared * dot(b, c) ? -lean : lean) *
               square_root(greater(cc - squared * dot(c, c), 0.0));
  }

  const Rotation<double> from = frame_of(side_b, side_c);
  const Rotation<double> to = frame_of(scaled(depth, b) + scaled(behind_b, sight),
                                       scaled(depth, c) + scaled(behind_c, sight));
  const auto turned = [&](const Vector3<double>& v) { return rotate(to, rotate_back(from, v)); };
  return {{turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})},
          scaled(depth, sight) + scaled(-1.0, turned(points[0])),
          rays[0].z};
}

}  // namespace swarmfit::pose
