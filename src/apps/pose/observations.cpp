// Normalizes and weighs a face's landmarks, and estimates where the head must be for the search.
#include "apps/pose/observations.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "portable/models/pose.hpp"

#include "base/median.hpp"

namespace swarmfit::pose {
namespace {

constexpr int kFewestPoints = 4;
// A detector's usual error, as a share of the landmarks' radius.
constexpr double kAssumedNoise = 0.03;
// When the search places the head, landmarks beyond this many radii count as outliers.
constexpr double kPlausibleRadii = 2.5;
// The squares of larger coordinates could overflow float32.
constexpr double kLargestCoordinate = 1e12;

}  // namespace

Status RowPacker::pack(const Faces& faces, std::size_t face, std::span<double> row) {
  std::ranges::fill(row, 0);
  const std::optional<Pinhole> camera = setup_.camera_of(faces, face);
  if (faces.broken[face] != 0 || !camera) return Status::bad_row;
  camera_ = *camera;
  const bool finite = collect(faces, face);
  if (std::ssize(seen_) < kFewestPoints) return Status::too_few_points;
  if (!finite) return Status::not_finite;
  const Extent extent = measure();
  if (extent.radius < 1e-6) return Status::too_few_points;

  const Form& form = setup_.problem.form;
  double* observations = row.data() + form.header;
  for (const Landmark& landmark : seen_) {
    observations[kU * form.stride + landmark.index] = landmark.u;
    observations[kV * form.stride + landmark.index] = landmark.v;
    observations[kWeight * form.stride + landmark.index] = landmark.weight;
  }

  const double assumed = kAssumedNoise * extent.radius;
  const double noise = setup_.options.noise_px.value_or(assumed);
  // The search for the rotation ignores the shape, whose errors are of the assumed size.
  const double search_noise = setup_.searches_all() ? noise : std::max(noise, assumed);
  row[kKnee] = square(kKneeInDeviations * search_noise);
  row[kInverseKnee] = 1 / row[kKnee];
  row[kPriorWeight] = setup_.options.shape_prior ? square(noise) : 0;
  row[kNoise] = noise;
  row[kRadius] = extent.radius;
  row[kPoints] = static_cast<double>(seen_.size());

  const double focal = camera_.fits_focal() ? std::sqrt(camera_.focal.lower * camera_.focal.upper)
                                            : camera_.focal.lower;
  row[kFocalScale] = setup_.searches_all() && camera_.fits_focal() ? 1 : focal;
  if (setup_.searches_all()) {
    place_in_ranges(extent, &row[kPlacement]);
  } else {
    place_by_rotation(extent, focal, &row[kPlacement]);
  }
  return on_a_line() ? Status::unidentifiable : Status::ok;
}

// False if a coordinate is too large to compute with.
bool RowPacker::collect(const Faces& faces, std::size_t face) {
  const PoseOptions& options = setup_.options;
  const std::size_t first = face * setup_.landmarks;
  bool finite = true;
  seen_.clear();
  for (int i = 0; i < setup_.points(); ++i) {
    const std::size_t at = 2 * (first + setup_.sources[i]);
    const double x = faces.coordinates[at] * (options.normalized ? camera_.width : 1);
    const double y = faces.coordinates[at + 1] * (options.normalized ? camera_.height : 1);
    const double weight = setup_.model.weights[i];
    if (std::isnan(x) || std::isnan(y) || weight == 0) continue;
    finite = finite && std::abs(x) < kLargestCoordinate && std::abs(y) < kLargestCoordinate;
    seen_.push_back(
        {i, (options.mirrored ? camera_.width - x : x) - camera_.cx, y - camera_.cy, weight});
  }
  if (finite && options.camera.calibration) remove_distortion(*options.camera.calibration);
  if (!faces.confidences.empty()) {
    weigh(std::span(faces.confidences).subspan(first, setup_.landmarks));
  }
  return finite;
}

void RowPacker::remove_distortion(const Calibration& calibration) {
  for (Landmark& landmark : seen_) {
    if (const auto ideal = undistort(calibration, camera_, {landmark.u, landmark.v})) {
      landmark.u = ideal->x;
      landmark.v = ideal->y;
    } else {
      landmark.weight = 0;
    }
  }
  std::erase_if(seen_, [](const Landmark& landmark) { return landmark.weight == 0; });
}

// Confidences are scaled to a mean of 1. Otherwise low ones would shrink a face's errors, and make
// its fit look better.
void RowPacker::weigh(std::span<const double> confidences) {
  const auto confidence = [&](const Landmark& landmark) {
    const double stated = confidences[setup_.sources[landmark.index]];
    return std::isfinite(stated) ? stated : 1;
  };
  std::erase_if(seen_, [&](const Landmark& landmark) { return confidence(landmark) <= 0; });
  double mean = 0;
  for (const Landmark& landmark : seen_) {
    mean += confidence(landmark) / static_cast<double>(seen_.size());
  }
  for (Landmark& landmark : seen_) landmark.weight *= confidence(landmark) / mean;
}

// The landmarks' centre and radius: by medians if there are enough landmarks to resist outliers,
// else by means.
RowPacker::Extent RowPacker::measure() {
  const auto typical = [&](const auto& value) {
    scratch_.resize(seen_.size());
    std::ranges::transform(seen_, scratch_.begin(), value);
    if (std::ssize(seen_) >= PoseSetup::kFewPoints) return median_in_place(scratch_);
    return std::reduce(scratch_.begin(), scratch_.end()) / static_cast<double>(seen_.size());
  };
  const double u = typical([](const Landmark& landmark) { return landmark.u; });
  const double v = typical([](const Landmark& landmark) { return landmark.v; });
  const double squared = typical(
      [&](const Landmark& landmark) { return square(landmark.u - u) + square(landmark.v - v); });
  return {u, v, std::sqrt(squared)};
}

bool RowPacker::on_a_line() const {
  const Landmark& origin = seen_.front();
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  Eigen::Matrix2d products = Eigen::Matrix2d::Zero();
  for (const Landmark& landmark : seen_) {
    const Eigen::Vector2d offset(landmark.u - origin.u, landmark.v - origin.v);
    sum += offset;
    products += offset * offset.transpose();
  }
  const Eigen::Matrix2d spread = products - sum * sum.transpose() / seen_.size();
  constexpr double kThinnest = 1e-4;  // about the ratio of the two principal variances
  return spread.determinant() < kThinnest * square(spread.trace());
}

// A landmark at (a, b) on the plane z = 1 asks that c = R p + t meet c.x = a c.z and c.y = b c.z.
// The least-squares t for those equations is linear in R.
void RowPacker::place_by_rotation(const Extent& extent, double focal, double* placement) const {
  const double reach = square(kPlausibleRadii * extent.radius);
  std::array<std::array<double, 4>, 4> moments{};  // of (1, a, b, a^2 + b^2) and (p, 1)
  for (const Landmark& landmark : seen_) {
    if (square(landmark.u - extent.u) + square(landmark.v - extent.v) > reach) continue;
    const double a = landmark.u / focal;
    const double b = landmark.v / focal;
    const Point3& p = setup_.model.points[landmark.index];
    // Written out, because Eigen builds these small vectors in memory, which takes twice as long.
    const std::array weighted{landmark.weight, landmark.weight * a, landmark.weight * b,
                              landmark.weight * (a * a + b * b)};
    const std::array point{p[0], p[1], p[2], 1.0};
    for (std::size_t column = 0; column < 4; ++column) {
      for (std::size_t i = 0; i < 4; ++i) moments[column][i] += weighted[i] * point[column];
    }
  }
  const auto equations = [&](int column) {
    const std::array<double, 4>& m = moments[column];
    return Eigen::Matrix3d{{m[0], 0, -m[1]}, {0, m[0], -m[2]}, {-m[1], -m[2], m[3]}};
  };
  const Eigen::Matrix3d inverse = equations(3).inverse();
  Eigen::Map<Eigen::Matrix<double, 3, 9, Eigen::RowMajor>> matrix(placement);
  for (Eigen::Index axis = 0; axis < 3; ++axis) {
    matrix.middleCols<3>(3 * axis) = -inverse * equations(static_cast<int>(axis));
  }
}

// Where the job sets no bounds, the search covers a wide range around the place that the face's
// size suggests.
void RowPacker::place_in_ranges(const Extent& extent, double* placement) const {
  const double radius = setup_.model_radius;
  const double millimetres_per_pixel = radius / extent.radius;
  const auto sideways = [&](double pixels) {
    const double middle = 0.9 * pixels * millimetres_per_pixel;
    const double slack = 0.5 * std::abs(middle) + radius;
    return Range{middle - slack, middle + slack};
  };
  const std::array<Range, 3> ranges{sideways(extent.u), sideways(extent.v),
                                    Range{0.4 * camera_.focal.lower * millimetres_per_pixel,
                                          1.4 * camera_.focal.upper * millimetres_per_pixel}};
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    const bool stated = setup_.options.bounds.at(axis).has_value();
    const Range& range = ranges.at(axis);
    placement[2 * axis] = stated ? 0 : (range.lower + range.upper) / 2;
    placement[2 * axis + 1] = stated ? 1 : (range.upper - range.lower) / 2;
  }
}

}  // namespace swarmfit::pose
