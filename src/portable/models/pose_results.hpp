// From a face's record to its status, and to the numbers that its user sees.
#pragma once

#include "portable/models/angles.hpp"
#include "portable/models/cells.hpp"
#include "portable/models/pose_packing.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose {

struct Judge {
  // No detector typically misses by more than this share of the landmarks' radius.
  static constexpr double kPoorMiss = 0.1;
  // No face is this many standard deviations from the mean, taken over all modes together.
  static constexpr double kPoorShape = 5;
  // An angle with a larger standard deviation, in degrees, is not determined.
  static constexpr double kUnknownAngle = 45;

  Array<Range, kShape> bounds;
  int modes;
  bool minds_shape;
  bool has_yaw_bounds;  // of the job's own
  bool has_pitch_bounds;
  bool is_misread;  // the landmarks are plainly in another layout than the model's

  // What the fit alone says of a face.
  [[nodiscard]] SWARMFIT_MATH Status status(const Sighting& face, const double* record) const {
    const double* x = record + kParameters;
    bool are_finite = is_finite(record[kCost]);
    for (int i = 0; i < kShape + modes; ++i) are_finite = are_finite && is_finite(x[i]);
    if (!are_finite) return Status::not_finite;

    double shape = 0;
    for (int mode = 0; minds_shape && mode < modes; ++mode) shape += square(x[kShape + mode]);
    // Few landmarks leave few residuals, since the pose absorbs six of their coordinates.
    const double absorbed = square_root(1 - 3 / face.points);
    const double allowed = greater(kPoorMiss * face.radius, 3 * face.noise) * absorbed;
    if (record[kTypicalMiss] > allowed || shape > square(kPoorShape) || is_misread)
      return Status::poor_fit;

    const auto at_bound = [&](int i) {
      return is_at_bound(x[i], bounds[i].lower, bounds[i].upper);
    };
    // A fit that reaches the default limits would have the face look away from the camera.
    if ((at_bound(kYaw) && !has_yaw_bounds) || (at_bound(kPitch) && !has_pitch_bounds)) {
      return Status::poor_fit;
    }
    for (int angle = 0; angle < 3; ++angle) {
      if (!(record[kDeviations + angle] < kUnknownAngle)) return Status::unidentifiable;
    }
    for (int i = 0; i < kShape; ++i) {
      if (at_bound(i)) return Status::at_bound;
    }
    return Status::ok;
  }

  // From afar, a face that is turned past its profile looks like one that is turned as far short of
  // it, with left and right swapped.
  [[nodiscard]] SWARMFIT_MATH bool looks_away(const double* record) const {
    constexpr double kPastProfile = 95;
    constexpr double kWidestView = 60;
    const double* x = record + kParameters;
    if (has_yaw_bounds || !(magnitude(x[kYaw]) > kPastProfile - kWidestView)) return false;
    const View<double> view = view_of(x);
    return magnitude(angles_of(along_sight(view.rotation, view.translation)).yaw) > kPastProfile;
  }
};

// The columns of numbers, which apps/pose/results.cpp names. One for each mode follows, and the
// last two are the view angles.
enum Cell : unsigned char {
  kAngleCells = 0,
  kTranslationCells = kAngleCells + 3,
  kRodriguesCells = kTranslationCells + 3,
  kFocalCell = kRodriguesCells + 3,
  kCostCell = kFocalCell + 1,
  kRootMeanSquareCell = kCostCell + 1,
  kPointsCell = kRootMeanSquareCell + 1,
  kDeviationCells = kPointsCell + 1,
  kShapeCells = kDeviationCells + 3
};
inline constexpr int kViewCells = 2;

// The stage that describes a chunk of faces: see backends/executor.hpp.
struct DescribeFaces {
  static constexpr bool kHasTeams = false;

  Judge judge;
  bool is_judged;  // the sightings have the final statuses
  Vector3<double> pivot;
  Vector3<double> centroid;  // from the pivot
  AngleConvention convention;
  const Sighting* sightings;
  const double* records;
  Status* statuses;
  Cells cells;

  SWARMFIT_MATH void run(int face) const {
    const Sighting& sighting = sightings[face];
    const double* record = records + static_cast<long long>(face) * record_size(judge.modes);
    Status status = sighting.status;
    if (is_solved(status) && !is_judged) status = worse(status, judge.status(sighting, record));
    statuses[face] = status;
    if (!is_solved(status)) {
      cells.leave_empty(face);
      return;
    }

    const double* x = record + kParameters;
    const double* sd = record + kDeviations;
    const Rotation<double> rotation = rotation_of(x[kYaw], x[kPitch], x[kRoll]);
    const auto [angles, deviations] =
        in_convention({tidy_angles(x, rotation), {sd[0], sd[1], sd[2]}}, convention);
    const auto put_three = [&](int first, const auto& three) {
      const auto [a, b, c] = three;
      cells.at(face, first) = a;
      cells.at(face, first + 1) = b;
      cells.at(face, first + 2) = c;
    };
    put_three(kAngleCells, angles);
    const Vector3<double> translation{x[kTx], x[kTy], x[kTz]};
    put_three(kTranslationCells, transform(translation, rotation, scaled(-1.0, pivot)));
    put_three(kRodriguesCells, rodrigues_vector(rotation));
    cells.at(face, kFocalCell) = x[kFocal];
    cells.at(face, kCostCell) = record[kCost];
    cells.at(face, kRootMeanSquareCell) = record[kRootMeanSquare];
    cells.at(face, kPointsCell) = sighting.points;
    put_three(kDeviationCells, deviations);
    for (int mode = 0; mode < judge.modes; ++mode) {
      cells.at(face, kShapeCells + mode) = x[kShape + mode];
    }
    const Rotation<double> seen = along_sight(rotation, transform(translation, rotation, centroid));
    const Angles view = in_convention({angles_of(seen), {}}, convention).value;
    cells.at(face, cells.columns - kViewCells) = view.yaw;
    cells.at(face, cells.columns - kViewCells + 1) = view.pitch;
  }

  // The polish may turn an unbounded angle past a half turn, so it is wrapped back.
  SWARMFIT_MATH Angles tidy_angles(const double* x, const Rotation<double>& rotation) const {
    const auto unbounded = [&](int i) { return !is_finite(judge.bounds[i].upper); };
    const auto wrapped = [&](int i) {
      return unbounded(i) ? SWARMFIT_LIBM(remainder)(x[i], 360.0) : x[i];
    };
    const bool are_unbounded = unbounded(kYaw) && unbounded(kPitch) && unbounded(kRoll);
    if (are_unbounded && magnitude(wrapped(kPitch)) > 90) return angles_of(rotation);
    return {wrapped(kYaw), wrapped(kPitch), wrapped(kRoll)};
  }
};

}  // namespace swarmfit::pose
