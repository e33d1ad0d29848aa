#include "swarmfit/pose/observations.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "swarmfit/math/pose.hpp"
#include "swarmfit/pose/layouts.hpp"

namespace swarmfit {
namespace {

constexpr int kFewestPoints = 4;
// A detector's usual error, as a share of the landmarks' radius.
constexpr double kAssumedNoise = 0.03;
// Landmarks beyond this many radii are taken for wild while the search places the head.
constexpr double kPlausibleRadii = 2.5;
// Squares of larger coordinates leave single precision no room.
constexpr double kLargestCoordinate = 1e12;

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

RowPacker::RowPacker(const PoseSetup& setup) : setup_(setup), source_(setup.points()) {
  // A detector names a mirrored face's points by where they are in the image.
  if (setup.options.mirrored && setup.is_face) {
    source_ = opposite_landmarks(setup.points());
  } else {
    std::iota(source_.begin(), source_.end(), 0);
  }
}

Status RowPacker::pack(const Faces& faces, std::size_t face, std::span<double> row) {
  std::ranges::fill(row, 0);
  if (faces.broken[face] != 0) return Status::bad_row;
  const std::size_t width = faces.coordinates.size() / faces.ids.size();
  const bool finite = collect(std::span(faces.coordinates).subspan(face * width, width));
  if (std::ssize(seen_) < kFewestPoints) return Status::too_few_points;
  if (!finite) return Status::not_finite;
  const Extent extent = measure();
  if (extent.radius < 1e-6) return Status::too_few_points;

  const Form& form = setup_.problem.form;
  double* observations = row.data() + form.header;
  for (const Landmark& landmark : seen_) {
    observations[pose::kU * form.stride + landmark.index] = landmark.u;
    observations[pose::kV * form.stride + landmark.index] = landmark.v;
    observations[pose::kWeight * form.stride + landmark.index] =
        setup_.model.weights[landmark.index];
  }

  const double assumed = kAssumedNoise * extent.radius;
  const double noise = setup_.options.noise_px.value_or(assumed);
  // The search for the rotation ignores the shape, whose errors are of the assumed size.
  const double search_noise = setup_.searches_all() ? noise : std::max(noise, assumed);
  row[pose::kKnee] = square(pose::kKneeInDeviations * search_noise);
  row[pose::kInverseKnee] = 1 / row[pose::kKnee];
  row[pose::kPriorWeight] = setup_.options.shape_prior ? square(noise) : 0;
  row[pose::kNoise] = noise;
  row[pose::kRadius] = extent.radius;
  row[pose::kPoints] = static_cast<double>(seen_.size());

  const Pinhole& camera = setup_.camera;
  const double focal =
      camera.fits_focal() ? std::sqrt(camera.focal.min * camera.focal.max) : camera.focal.min;
  row[pose::kFocalScale] = setup_.searches_all() && camera.fits_focal() ? 1 : focal;
  if (setup_.searches_all()) {
    place_in_ranges(extent, &row[pose::kPlacement]);
  } else {
    place_by_rotation(extent, focal, &row[pose::kPlacement]);
  }
  return on_a_line() ? Status::unidentifiable : Status::ok;
}

// False if a coordinate is too large to compute with.
bool RowPacker::collect(std::span<const double> coordinates) {
  const Pinhole& camera = setup_.camera;
  const PoseOptions& options = setup_.options;
  bool finite = true;
  seen_.clear();
  for (int i = 0; i < setup_.points(); ++i) {
    const std::size_t at = std::size_t{2} * source_[i];
    const double x = coordinates[at] * (options.normalized ? camera.width : 1);
    const double y = coordinates[at + 1] * (options.normalized ? camera.height : 1);
    if (std::isnan(x) || std::isnan(y) || setup_.model.weights[i] == 0) continue;
    finite = finite && std::abs(x) < kLargestCoordinate && std::abs(y) < kLargestCoordinate;
    seen_.push_back({i, (options.mirrored ? camera.width - x : x) - camera.cx, y - camera.cy});
  }
  return finite;
}

// By medians where there are enough landmarks to outvote wild ones.
RowPacker::Extent RowPacker::measure() {
  const auto typical = [&](const auto& value) {
    scratch_.resize(seen_.size());
    std::ranges::transform(seen_, scratch_.begin(), value);
    if (std::ssize(seen_) >= PoseSetup::kFewPoints) return median(scratch_);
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
  return spread.determinant() < 1e-4 * square(spread.trace());
}

// A landmark at (a, b) on the plane z = 1 asks that c = R p + t meet c.x = a c.z and c.y = b c.z.
// The least-squares t for those equations is linear in R.
void RowPacker::place_by_rotation(const Extent& extent, double focal, double* placement) const {
  const double reach = square(kPlausibleRadii * extent.radius);
  Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();  // of (1, a, b, a^2 + b^2) and (p, 1)
  for (const Landmark& landmark : seen_) {
    if (square(landmark.u - extent.u) + square(landmark.v - extent.v) > reach) continue;
    const double a = landmark.u / focal;
    const double b = landmark.v / focal;
    const Point3& p = setup_.model.points[landmark.index];
    moments += setup_.model.weights[landmark.index] * Eigen::Vector4d(1, a, b, a * a + b * b) *
               Eigen::RowVector4d(p[0], p[1], p[2], 1);
  }
  const auto equations = [&](int column) {
    const Eigen::Vector4d m = moments.col(column);
    return Eigen::Matrix3d{{m[0], 0, -m[1]}, {0, m[0], -m[2]}, {-m[1], -m[2], m[3]}};
  };
  const Eigen::Matrix3d inverse = equations(3).inverse();
  Eigen::Map<Eigen::Matrix<double, 3, 9, Eigen::RowMajor>> matrix(placement);
  for (Eigen::Index axis = 0; axis < 3; ++axis) {
    matrix.middleCols<3>(3 * axis) = -inverse * equations(static_cast<int>(axis));
  }
}

// Where the job sets no bounds: generously around the place that the face's size suggests.
void RowPacker::place_in_ranges(const Extent& extent, double* placement) const {
  const double radius = setup_.model_radius;
  const double millimetres_per_pixel = radius / extent.radius;
  const auto sideways = [&](double pixels) {
    const double middle = 0.9 * pixels * millimetres_per_pixel;
    const double slack = 0.5 * std::abs(middle) + radius;
    return Range{middle - slack, middle + slack};
  };
  const std::array<Range, 3> ranges{sideways(extent.u), sideways(extent.v),
                                    Range{0.4 * setup_.camera.focal.min * millimetres_per_pixel,
                                          1.4 * setup_.camera.focal.max * millimetres_per_pixel}};
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    const bool stated = setup_.options.bounds.at(axis).has_value();
    const Range& range = ranges.at(axis);
    placement[2 * axis] = stated ? 0 : (range.min + range.max) / 2;
    placement[2 * axis + 1] = stated ? 1 : (range.max - range.min) / 2;
  }
}

}  // namespace swarmfit
