// Converts Euler angles and their standard deviations between conventions.
#include "apps/pose/angles.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::pose {
namespace {

// For R = Rx(pitch) Ry(yaw) Rz(roll). Yaw comes out within 90 degrees, the others within 180.
Angles pitch_first_angles(const Rotation<double>& r) {
  const double pitch = std::atan2(-r.z.y, r.z.z);
  // At a yaw of 90 degrees the pitch is arbitrary, and the roll must make up for it.
  const Vector3<double> yaw_axis{0, std::cos(pitch), std::sin(pitch)};
  return {std::atan2(r.z.x, std::hypot(r.z.y, r.z.z)) / kRadiansPerDegree,
          pitch / kRadiansPerDegree,
          std::atan2(dot(yaw_axis, r.x), dot(yaw_axis, r.y)) / kRadiansPerDegree};
}

}  // namespace

UncertainAngles in_convention(const UncertainAngles& ours, AngleConvention convention) {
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
    const double spread = std::hypot(ours.deviation.yaw * dot(normal_to_others, our_yaw_axis),
                                     ours.deviation.pitch * dot(normal_to_others, our_pitch_axis),
                                     ours.deviation.roll * dot(normal_to_others, roll_axis));
    return std::min(180.0, spread / std::abs(dot(normal_to_others, axis)));
  };
  const Angles deviation{along(yaw_axis, yaw_axis), along(pitch_axis, cross(yaw_axis, roll_axis)),
                         along(roll_axis, cross(pitch_axis, yaw_axis))};

  if (convention == AngleConvention::aflw) theirs.pitch = -theirs.pitch;
  return {theirs, deviation};
}

}  // namespace swarmfit::pose
