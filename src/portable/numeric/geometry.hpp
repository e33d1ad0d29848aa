// Vectors and rotations in three dimensions.
//
// The camera looks along z, with x to the right and y down. A frontal head has the same axes.
// R = Ry(yaw) Rx(pitch) Rz(roll), in degrees, and a model point p lands at R p + t.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline numeric {

inline constexpr double kRadiansPerDegree = kPi / 180;

template <class T>
struct Vector3 {
  T x;
  T y;
  T z;
};

template <class T>
SWARMFIT_MATH Vector3<T> operator+(const Vector3<T>& a, const Vector3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class S, class T>
SWARMFIT_MATH auto scaled(S factor, const Vector3<T>& v) {
  return Vector3<decltype(factor * v.x)>{factor * v.x, factor * v.y, factor * v.z};
}

template <class A, class B>
SWARMFIT_MATH auto dot(const Vector3<A>& a, const Vector3<B>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
SWARMFIT_MATH Vector3<T> cross(const Vector3<T>& a, const Vector3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The matrix's columns: where the head's own axes point.
template <class T>
struct Rotation {
  Vector3<T> x;
  Vector3<T> y;
  Vector3<T> z;
};

// origin + R p. Starting from the origin makes it nine fused multiply-adds.
template <class T, class R, class P>
SWARMFIT_MATH Vector3<T> transform(const Vector3<T>& origin, const Rotation<R>& r,
                                   const Vector3<P>& p) {
  return origin + scaled(p.x, r.x) + scaled(p.y, r.y) + scaled(p.z, r.z);
}

template <class R, class P>
SWARMFIT_MATH auto rotate(const Rotation<R>& r, const Vector3<P>& p) {
  return scaled(p.x, r.x) + scaled(p.y, r.y) + scaled(p.z, r.z);
}

template <class R, class P>
SWARMFIT_MATH auto rotate_back(const Rotation<R>& r, const Vector3<P>& v) {
  return Vector3<decltype(dot(r.x, v))>{dot(r.x, v), dot(r.y, v), dot(r.z, v)};
}

template <class T>
SWARMFIT_MATH Rotation<T> rotation_of(T yaw, T pitch, T roll) {
  constexpr RealOf<T> kHalfTurns = 1.0 / 180;
  const T sy = sin_pi(yaw * kHalfTurns);
  const T cy = cos_pi(yaw * kHalfTurns);
  const T sp = sin_pi(pitch * kHalfTurns);
  const T cp = cos_pi(pitch * kHalfTurns);
  const T sr = sin_pi(roll * kHalfTurns);
  const T cr = cos_pi(roll * kHalfTurns);
  const T sysp = sy * sp;
  const T cysp = cy * sp;
  return {{cy * cr + sysp * sr, cp * sr, cysp * sr - sy * cr},
          {sysp * cr - cy * sr, cp * cr, sy * sr + cysp * cr},
          {sy * cp, -sp, cy * cp}};
}

struct Angles {
  double yaw;
  double pitch;
  double roll;
};

// Pitch comes out within 90 degrees, the others within 180.
SWARMFIT_MATH Angles angles_of(const Rotation<double>& r) {
  const double level = square_root(square(r.z.x) + square(r.z.z));
  return {arc_tangent(r.z.x, r.z.z) / kRadiansPerDegree,
          arc_tangent(-r.z.y, level) / kRadiansPerDegree,
          arc_tangent(r.x.y, r.y.y) / kRadiansPerDegree};
}

// The angle of the turn from one to the other.
SWARMFIT_MATH double degrees_between(const Rotation<double>& a, const Rotation<double>& b) {
  const double cosine = (dot(a.x, b.x) + dot(a.y, b.y) + dot(a.z, b.z) - 1) / 2;
  return arc_tangent(square_root(greater(1 - cosine * cosine, 0.0)), cosine) / kRadiansPerDegree;
}

// One over a point's depth. A point behind the camera counts as just in front of it, and so lands
// far outside the image. Otherwise a mirrored pose behind the camera would fit as well as the true
// one.
template <class T>
SWARMFIT_MATH T nearness(const Vector3<T>& point) {
  constexpr RealOf<T> kLeastDepth = 1e-3;
  return reciprocal(greater(point.z, T(kLeastDepth)));
}

}  // namespace swarmfit::inline numeric
