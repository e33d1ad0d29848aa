// The cost of a pose: the loss of each landmark's weighted squared error in pixels, plus a Gaussian
// prior on the shape. A term is a landmark.
#pragma once

#include "portable/models/loss.hpp"
#include "portable/models/objective.hpp"
#include "portable/numeric/geometry.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::pose {

// The parameters in order; one coefficient for each mode follows.
enum Parameter : unsigned char { kTx, kTy, kTz, kYaw, kPitch, kRoll, kFocal, kShape };

// A landmark's observations, measured from the principal point. A missing one has no weight. Its
// constants are x, y and z of the mean shape, then of each mode.
enum Observation : unsigned char { kU, kV, kWeight, kObservations };

// A face's header.
enum Header : unsigned char {
  kKnee,
  kInverseKnee,
  kPriorWeight,
  kFocalScale,
  kNoise,      // in pixels: stated, or assumed from the face's size
  kRadius,     // the landmarks' spread in the image, in pixels
  kPoints,     // how many were seen
  kPlacement,  // from here on: see FullPose and RotationOnly
};
inline constexpr int kFullHeader = 16;
inline constexpr int kRotationHeader = 36;

// The loss stops following the square at this many standard deviations.
inline constexpr double kKneeInDeviations = 4;

template <class T>
struct View {
  Rotation<T> rotation;
  Vector3<T> translation;
  T focal;
};

SWARMFIT_MATH View<double> view_of(const double* x) {
  return {rotation_of(x[kYaw], x[kPitch], x[kRoll]), {x[kTx], x[kTy], x[kTz]}, x[kFocal]};
}

template <class Column>
SWARMFIT_MATH auto vector_at(const Column& constants, int index) {
  return Vector3<decltype(constants[0])>{constants[3 * index], constants[3 * index + 1],
                                         constants[3 * index + 2]};
}

// A landmark of the model with its modes applied.
template <class T, class Column, class X>
SWARMFIT_MATH Vector3<T> shaped(const Column& constants, const X& x, int modes) {
  Vector3<T> point{T(constants[0]), T(constants[1]), T(constants[2])};
  SWARMFIT_UNROLL
  for (int mode = 0; mode < modes; ++mode) {
    point = point + scaled(x[kShape + mode], vector_at(constants, 1 + mode));
  }
  return point;
}

template <class T>
struct Miss {
  T u;
  T v;

  [[nodiscard]] SWARMFIT_MATH T squared() const { return u * u + v * v; }
};

// From where a landmark was seen to where a point in the camera's frame projects.
template <class T, class F, class Column>
SWARMFIT_MATH Miss<T> miss(const Vector3<T>& point, const F& focal, const Column& observed) {
  const T zoom = focal * nearness(point);
  return {point.x * zoom - observed[kU], point.y * zoom - observed[kV]};
}

template <class T>
struct Reprojection {
  using Real = RealOf<T>;
  using Tally = Sum<T>;
  static constexpr bool kElementwise = false;
  static constexpr bool kHasTables = true;

  View<T> view;
  RobustLoss<Real> loss;

  template <class P, class Column>
  [[nodiscard]] SWARMFIT_MATH T error_of(const Vector3<P>& point, const Column& observed) const {
    const Vector3<T> placed = transform(view.translation, view.rotation, point);
    return observed[kWeight] * miss(placed, view.focal, observed).squared();
  }
};

}  // namespace swarmfit::pose

namespace swarmfit::inline models {

// The swarm moves every parameter. The header's placement holds an offset and a scale for tx, ty
// and tz. That lets each face have a range of its own where the job sets none.
template <class T>
class FullPose : public pose::Reprojection<T> {
 public:
  using Real = RealOf<T>;

  template <class X>
  SWARMFIT_MATH FullPose(const Form& form, const Real* header, const X& x) : modes_(form.modes) {
    SWARMFIT_UNROLL
    for (int mode = 0; mode < modes_; ++mode) prior_ = prior_ + square<T>(x[pose::kShape + mode]);
    prior_ = prior_ * header[pose::kPriorWeight];

    const Real* placement = header + pose::kPlacement;
    this->view = {
        rotation_of<T>(x[pose::kYaw], x[pose::kPitch], x[pose::kRoll]),
        {placement[0] + placement[1] * x[pose::kTx], placement[2] + placement[3] * x[pose::kTy],
         placement[4] + placement[5] * x[pose::kTz]},
        header[pose::kFocalScale] * x[pose::kFocal]};
    this->loss = {form.loss, header[pose::kKnee], header[pose::kInverseKnee]};
  }

  template <class X, class Constants, class Observed>
  [[nodiscard]] SWARMFIT_MATH T error(const X& x, const Constants& constants,
                                      const Observed& observed) const {
    return this->error_of(pose::shaped<T>(constants, x, modes_), observed);
  }

  template <class X, class Constants, class Observed>
  [[nodiscard]] SWARMFIT_MATH Sum<T> term(const X& x, int /*i*/, const Constants& constants,
                                          const Observed& observed) const {
    return {this->loss.cost(error(x, constants, observed))};
  }

  template <class X>
  [[nodiscard]] SWARMFIT_MATH T finish(const X& /*x*/, const Sum<T>& tally) const {
    return tally.value + prior_;
  }

 private:
  int modes_;
  T prior_ = T(Real(0));
};

// The swarm moves only yaw, pitch and roll of the mean shape. The translation that suits a rotation
// best is linear in its nine entries, and the placement is that 3 x 9 matrix.
template <class T>
class RotationOnly : public pose::Reprojection<T> {
 public:
  using Real = RealOf<T>;

  template <class X>
  SWARMFIT_MATH RotationOnly(const Form& form, const Real* header, const X& x) {
    const Rotation<T> r = rotation_of<T>(x[0], x[1], x[2]);
    const Real* placement = header + pose::kPlacement;
    this->view = {r,
                  {combine(placement, r), combine(placement + 9, r), combine(placement + 18, r)},
                  T(header[pose::kFocalScale])};
    this->loss = {form.loss, header[pose::kKnee], header[pose::kInverseKnee]};
  }

  template <class X, class Constants, class Observed>
  [[nodiscard]] SWARMFIT_MATH T error(const X& /*x*/, const Constants& constants,
                                      const Observed& observed) const {
    return this->error_of(pose::vector_at(constants, 0), observed);
  }

  template <class X, class Constants, class Observed>
  [[nodiscard]] SWARMFIT_MATH Sum<T> term(const X& x, int /*i*/, const Constants& constants,
                                          const Observed& observed) const {
    return {this->loss.cost(error(x, constants, observed))};
  }

  template <class X>
  [[nodiscard]] SWARMFIT_MATH T finish(const X& /*x*/, const Sum<T>& tally) const {
    return tally.value;
  }

 private:
  SWARMFIT_MATH static T combine(const Real* weights, const Rotation<T>& r) {
    const Strided<Real> line{weights, 1};
    return dot(pose::vector_at(line, 0), r.x) + dot(pose::vector_at(line, 1), r.y) +
           dot(pose::vector_at(line, 2), r.z);
  }
};

}  // namespace swarmfit::inline models
