// Judges each fitted face, and names and fills the columns. To add a column, add it here.
#include "apps/pose/results.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>

#include "apps/pose/angles.hpp"
#include "base/parallel.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose {
namespace {

// No detector typically misses by more than this share of the landmarks' radius.
constexpr double kPoorMiss = 0.1;
// No face is this many standard deviations from the mean, taken over all modes together.
constexpr double kPoorShape = 5;
// An angle with a larger standard deviation, in degrees, is not determined.
constexpr double kUnknownAngle = 45;

Eigen::Vector3d rodrigues_vector(const Rotation<double>& r) {
  const Eigen::AngleAxisd turn(
      Eigen::Matrix3d{{r.x.x, r.y.x, r.z.x}, {r.x.y, r.y.y, r.z.y}, {r.x.z, r.y.z, r.z.z}});
  return turn.angle() * turn.axis();
}

// The polish may turn an unbounded angle past a half turn, so it is wrapped back.
Angles tidy_angles(const PoseSetup& setup, const double* x, const Rotation<double>& rotation) {
  const auto unbounded = [&](int i) { return std::isinf(setup.polish.bounds[i].upper); };
  const bool all_unbounded = unbounded(kYaw) && unbounded(kPitch) && unbounded(kRoll);
  const auto wrapped = [&](int i) { return unbounded(i) ? std::remainder(x[i], 360) : x[i]; };
  if (all_unbounded && std::abs(wrapped(kPitch)) > 90) return angles_of(rotation);
  return {wrapped(kYaw), wrapped(kPitch), wrapped(kRoll)};
}

}  // namespace

Status judge_fit(const PoseSetup& setup, std::span<const double> row,
                 std::span<const double> record) {
  const std::span<const double> x = record.subspan(kParameters);
  const auto finite = [](double value) { return std::isfinite(value); };
  if (!finite(record[kCost]) || !std::ranges::all_of(x, finite)) return Status::not_finite;

  double shape = 0;
  for (const double coefficient : x.subspan(kShape)) shape += square(coefficient);
  const bool distorted =
      setup.options.shape_prior && setup.is_sparse() && shape > square(kPoorShape);
  // Few landmarks leave few residuals, since the pose absorbs six of their coordinates.
  const double absorbed = std::sqrt(1 - 3 / row[kPoints]);
  const double allowed = std::max(kPoorMiss * row[kRadius], 3 * row[kNoise]) * absorbed;
  if (record[kTypicalMiss] > allowed || distorted) return Status::poor_fit;

  const auto at_bound = [&](int i) {
    return is_at_bound(x[i], setup.polish.bounds[i].lower, setup.polish.bounds[i].upper);
  };
  // A fit that reaches the default limits would have the face look away from the camera.
  for (const int angle : {kYaw, kPitch}) {
    if (at_bound(angle) && !setup.options.bounds.at(angle)) return Status::poor_fit;
  }

  if (!std::ranges::all_of(record.subspan(kDeviations, 3),
                           [](double deviation) { return deviation < kUnknownAngle; })) {
    return Status::unidentifiable;
  }
  for (int i = 0; i < kShape; ++i) {
    if (at_bound(i)) return Status::at_bound;
  }
  return Status::ok;
}

Table pose_results(const PoseSetup& setup, const Faces& faces, int threads,
                   const std::function<FaceRow(std::size_t)>& describe) {
  Table table(faces.ids.size());
  const auto add_three = [&](const char* x, const char* y, const char* z) {
    const std::array columns{table.add_numbers(x), table.add_numbers(y), table.add_numbers(z)};
    return [columns](std::size_t i, const std::array<double, 3>& cells) {
      for (std::size_t k = 0; k < cells.size(); ++k) columns[k][i] = cells[k];
    };
  };
  const auto id = table.add_texts("id");
  const auto status = table.add_texts("status");
  const auto set_angles = add_three("yaw_deg", "pitch_deg", "roll_deg");
  const auto set_translation = add_three("tx_mm", "ty_mm", "tz_mm");
  const auto set_rvec = add_three("rvec_x", "rvec_y", "rvec_z");
  const auto focal = table.add_numbers("focal_px");
  const auto cost = table.add_numbers("cost");
  const auto rms = table.add_numbers("rms_px");
  const auto points = table.add_numbers("points", ColumnKind::integer);
  const auto set_deviations = add_three("yaw_sd_deg", "pitch_sd_deg", "roll_sd_deg");
  std::vector<std::span<double>> shape;
  shape.reserve(setup.model.modes.size());
  for (const Mode& mode : setup.model.modes)
    shape.push_back(table.add_numbers("shape_" + mode.name));
  if (setup.options.track) {
    std::ranges::copy(faces.frames, table.add_numbers("frame").begin());
    std::ranges::copy(faces.persons, table.add_texts("person").begin());
  }

  in_parallel(table.rows(), threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const FaceRow face = describe(i);
      id[i] = faces.ids[i];
      status[i] = name_of(face.status);
      if (!is_solved(face.status)) continue;

      const double* x = &face.record[kParameters];
      const double* sd = &face.record[kDeviations];
      const Rotation<double> rotation = rotation_of(x[kYaw], x[kPitch], x[kRoll]);
      const auto [angles, deviations] = in_convention(
          {tidy_angles(setup, x, rotation), {sd[0], sd[1], sd[2]}}, setup.options.angles);
      const Vector3<double> t =
          transform(Vector3<double>{x[kTx], x[kTy], x[kTz]}, rotation, scaled(-1.0, setup.pivot));
      const Eigen::Vector3d rvec = rodrigues_vector(rotation);

      set_angles(i, {angles.yaw, angles.pitch, angles.roll});
      set_translation(i, {t.x, t.y, t.z});
      set_rvec(i, {rvec.x(), rvec.y(), rvec.z()});
      focal[i] = x[kFocal];
      cost[i] = face.record[kCost];
      rms[i] = face.record[kRootMeanSquare];
      points[i] = face.points;
      set_deviations(i, {deviations.yaw, deviations.pitch, deviations.roll});
      for (std::size_t k = 0; k < shape.size(); ++k) shape[k][i] = x[kShape + k];
    }
  });
  return table;
}

}  // namespace swarmfit::pose
