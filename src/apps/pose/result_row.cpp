#include "apps/pose/result_row.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "apps/pose/angles.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose {
namespace {

// A typical miss above this share of the landmarks' radius is no detector's error.
constexpr double kPoorMiss = 0.1;
// No face is this many standard deviations from the mean, taken over all modes together.
constexpr double kPoorShape = 5;
constexpr double kUnknownAngle = 45;

Eigen::Vector3d rodrigues_vector(const Rotation<double>& r) {
  const Eigen::AngleAxisd turn(
      Eigen::Matrix3d{{r.x.x, r.y.x, r.z.x}, {r.x.y, r.y.y, r.z.y}, {r.x.z, r.y.z, r.z.z}});
  return turn.angle() * turn.axis();
}

// The polish lets an unbounded angle wind on.
Angles tidy_angles(const PoseSetup& setup, const double* x, const Rotation<double>& rotation) {
  const auto unbounded = [&](int i) { return std::isinf(setup.polish.upper[i]); };
  const bool all_unbounded =
      unbounded(pose::kYaw) && unbounded(pose::kPitch) && unbounded(pose::kRoll);
  const auto wrapped = [&](int i) { return unbounded(i) ? std::remainder(x[i], 360) : x[i]; };
  if (all_unbounded && std::abs(wrapped(pose::kPitch)) > 90) return angles_of(rotation);
  return {wrapped(pose::kYaw), wrapped(pose::kPitch), wrapped(pose::kRoll)};
}

}  // namespace

std::vector<Column> pose_columns(const PoseSetup& setup) {
  std::vector<Column> columns{{"id", ColumnKind::text}, {"status", ColumnKind::text}};
  for (const char* name : {"yaw_deg", "pitch_deg", "roll_deg", "tx_mm", "ty_mm", "tz_mm", "rvec_x",
                           "rvec_y", "rvec_z", "focal_px", "cost", "rms_px"}) {
    columns.push_back({name});
  }
  columns.insert(
      columns.end(),
      {{"points", ColumnKind::integer}, {"yaw_sd_deg"}, {"pitch_sd_deg"}, {"roll_sd_deg"}});
  for (const Mode& mode : setup.model.modes) columns.push_back({"shape_" + mode.name});
  return columns;
}

Status judge_fit(const PoseSetup& setup, std::span<const double> row,
                 std::span<const double> record) {
  const std::span<const double> x = record.subspan(pose::kParameters);
  const auto finite = [](double value) { return std::isfinite(value); };
  if (!finite(record[pose::kCost]) || !std::ranges::all_of(x, finite)) return Status::not_finite;

  double shape = 0;
  for (const double coefficient : x.subspan(pose::kShape)) shape += square(coefficient);
  const bool distorted =
      setup.options.shape_prior && setup.is_sparse() && shape > square(kPoorShape);
  // Few landmarks leave few residuals, since the pose absorbs six of their coordinates.
  const double absorbed = std::sqrt(1 - 3 / row[pose::kPoints]);
  const double allowed = std::max(kPoorMiss * row[pose::kRadius], 3 * row[pose::kNoise]) * absorbed;
  if (record[pose::kTypicalMiss] > allowed || distorted) return Status::poor_fit;

  const auto at_bound = [&](int i) {
    return is_at_bound(x[i], setup.polish.lower[i], setup.polish.upper[i]);
  };
  // A face that meets the default limits is trying to look away from the camera.
  for (const int angle : {pose::kYaw, pose::kPitch}) {
    if (at_bound(angle) && !setup.options.bounds.at(angle)) return Status::poor_fit;
  }

  if (!std::ranges::all_of(record.subspan(pose::kDeviations, 3),
                           [](double deviation) { return deviation < kUnknownAngle; })) {
    return Status::unidentifiable;
  }
  for (int i = 0; i < pose::kShape; ++i) {
    if (at_bound(i)) return Status::at_bound;
  }
  return Status::ok;
}

void write_pose(const PoseSetup& setup, std::span<const double> row, std::span<const double> record,
                std::span<double> numbers) {
  const double* x = &record[pose::kParameters];
  const Rotation<double> rotation = rotation_of(x[pose::kYaw], x[pose::kPitch], x[pose::kRoll]);
  const double* deviations = &record[pose::kDeviations];
  const auto [angles, deviation] = in_convention(
      {tidy_angles(setup, x, rotation), {deviations[0], deviations[1], deviations[2]}},
      setup.options.angles);
  const Vector3<double> t = transform(Vector3<double>{x[pose::kTx], x[pose::kTy], x[pose::kTz]},
                                      rotation, scaled(-1.0, setup.pivot));
  const Eigen::Vector3d rvec = rodrigues_vector(rotation);

  auto next = numbers.begin();
  for (const double number :
       {angles.yaw, angles.pitch, angles.roll, t.x, t.y, t.z, rvec.x(), rvec.y(), rvec.z(),
        x[pose::kFocal], record[pose::kCost], record[pose::kRootMeanSquare], row[pose::kPoints],
        deviation.yaw, deviation.pitch, deviation.roll}) {
    *next++ = number;
  }
  std::ranges::copy(record.subspan(pose::kParameters).subspan(pose::kShape), next);
}

}  // namespace swarmfit::pose
