// The same rotation as other tools report it: see docs/reference/angles.md.
#pragma once

#include "portable/numeric/geometry.hpp"

namespace swarmfit::pose {

enum class AngleConvention : unsigned char { swarmfit, aflw, openface };

struct UncertainAngles {
  Angles value;
  Angles deviation;
};

// For R = Rx(pitch) Ry(yaw) Rz(roll). Yaw comes out within 90 degrees, the others within 180.
SWARMFIT_MATH Angles pitch_first_angles(const Rotation<double>& r) {
  const double pitch = arc_tangent(-r.z.y, r.z.z);
  // At a yaw of 90 degrees the pitch is arbitrary, and the roll must make up for it.
  const Vector3<double> yaw_axis{0, cosine(pitch), sine(pitch)};
  return {arc_tangent(r.z.x, SWARMFIT_LIBM(hypot)(r.z.y, r.z.z)) / kRadiansPerDegree,
          pitch / kRadiansPerDegree,
          arc_tangent(dot(yaw_axis, r.x), dot(yaw_axis, r.y)) / kRadiansPerDegree};
}

// The deviations are carried over to first order, as those of independent errors.
SWARMFIT_MATH UncertainAngles in_convention(const UncertainAngles& ours,
                                            AngleConvention convention) {
  if (convention == AngleConvention::swarmfit) return ours;
  const Rotation<double> rotation = rotation_of(ours.value.yaw, ours.value.pitch, ours.value.roll);
  Angles theirs = pitch_first_angles(rotation);

  // A change of an angle is a turn about its axis. Each of our errors is such a turn, and `along`
  // finds its share about one of their three axes, which need not be at right angles.
  const Vector3<double> our_yaw_axis{0, 1, 0};
  const Vector3<double> our_pitch_axis = rotation_of(ours.value.yaw, 0.0, 0.0).x;
  const Vector3<double> pitch_axis{1, 0, 0};
  const Vector3<double> yaw_axis = rotation_of(0.0, theirs.pitch, 0.0).y;
  const Vector3<double>& roll_axis = rotation.z;
  const auto along = [&](const Vector3<double>& axis, const Vector3<double>& normal_to_others) {
    const Vector3<double> shares{ours.deviation.yaw * dot(normal_to_others, our_yaw_axis),
                                 ours.deviation.pitch * dot(normal_to_others, our_pitch_axis),
                                 ours.deviation.roll * dot(normal_to_others, roll_axis)};
    const double spread = square_root(dot(shares, shares));
    return lesser(spread / magnitude(dot(normal_to_others, axis)), 180.0);
  };
  const Angles deviation{along(yaw_axis, yaw_axis), along(pitch_axis, cross(yaw_axis, roll_axis)),
                         along(roll_axis, cross(pitch_axis, yaw_axis))};

  if (convention == AngleConvention::aflw) theirs.pitch = -theirs.pitch;
  return {theirs, deviation};
}

// The rotation as a camera would see it after the shortest turn that makes it look at `place`.
SWARMFIT_MATH Rotation<double> along_sight(const Rotation<double>& r,
                                           const Vector3<double>& place) {
  const Vector3<double> sight = scaled(1 / square_root(dot(place, place)), place);
  const auto turned = [&](const Vector3<double>& v) {
    const double shift = (dot(v, sight) + v.z) / (1 + sight.z);
    return Vector3<double>{v.x - shift * sight.x, v.y - shift * sight.y, dot(v, sight)};
  };
  return {turned(r.x), turned(r.y), turned(r.z)};
}

// OpenCV's rvec: the axis, times the angle in radians. It goes through the rotation's quaternion
// (w, v), and takes the root of a large component (Shepperd, 1978).
SWARMFIT_MATH Vector3<double> rodrigues_vector(const Rotation<double>& r) {
  const Vector3<double> skew{r.y.z - r.z.y, r.z.x - r.x.z, r.x.y - r.y.x};
  double w = 0;
  Vector3<double> v{};
  if (const double trace = r.x.x + (r.y.y + r.z.z); trace > 0) {
    const double root = square_root(trace + 1);
    w = root / 2;
    v = scaled(0.5 / root, skew);
  } else if (r.x.x >= greater(r.y.y, r.z.z)) {
    const double root = square_root(r.x.x - r.y.y - r.z.z + 1);
    w = skew.x * (0.5 / root);
    v = {root / 2, (r.x.y + r.y.x) * (0.5 / root), (r.x.z + r.z.x) * (0.5 / root)};
  } else if (r.y.y >= r.z.z) {
    const double root = square_root(r.y.y - r.z.z - r.x.x + 1);
    w = skew.y * (0.5 / root);
    v = {(r.x.y + r.y.x) * (0.5 / root), root / 2, (r.y.z + r.z.y) * (0.5 / root)};
  } else {
    const double root = square_root(r.z.z - r.x.x - r.y.y + 1);
    w = skew.z * (0.5 / root);
    v = {(r.x.z + r.z.x) * (0.5 / root), (r.y.z + r.z.y) * (0.5 / root), root / 2};
  }
  const double length = square_root(dot(v, v));
  if (length == 0) return {};
  const double angle = 2 * arc_tangent(length, magnitude(w));
  return scaled(w < 0 ? -angle : angle, Vector3<double>{v.x / length, v.y / length, v.z / length});
}

}  // namespace swarmfit::pose
