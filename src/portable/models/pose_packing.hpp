// From a face's landmarks to its row: see pose.hpp. It normalizes and weighs them, and estimates
// where the head must be for the search. A team packs one face, and needs of it:
//
//   Team::each(n, f), Team::sum(n, f), Team::total(number)   as in pose_residuals.hpp
//   Team::median(n, finite, f)    of the `finite` many f(i) that are not infinite
#pragma once

#include "portable/models/camera.hpp"
#include "portable/models/pose.hpp"
#include "portable/models/status.hpp"

namespace swarmfit::pose {

// With fewer landmarks, several poses explain them almost equally well, and no median resists an
// outlier.
inline constexpr int kFewPoints = 16;

// What the landmarks alone say of a face. The numbers are as in its row's header.
struct Sighting {
  Status status = Status::ok;
  double noise = 0;
  double radius = 0;
  double points = 0;
};

// The stage that packs a chunk of faces: see backends/executor.hpp.
struct PackFaces {
  static constexpr bool kHasTeams = true;

  Form form;
  int landmarks;          // of a face in the file, which may be more than the model has points
  const int* sources;     // for each model point, its landmark
  const double* weights;  // for each model point
  const double* constants;
  double model_radius;
  Pinhole camera;
  Optics optics;
  bool is_calibrated;
  bool is_normalized;
  bool is_mirrored;
  bool has_shape_prior;
  double noise_px;            // NaN if it is not stated
  Array<bool, 3> has_bounds;  // on tx, ty and tz

  // Those after the first may be null.
  const double* coordinates = nullptr;
  const double* confidences = nullptr;
  const Pinhole* cameras = nullptr;  // for each face; the width is NaN if there is none
  // Without it no reader has checked the numbers, and an infinite one breaks its face.
  const unsigned char* broken = nullptr;

  // To pack some faces again: their numbers, and for each the model points that it keeps.
  const int* picks = nullptr;
  const unsigned char* kept = nullptr;

  double* rows = nullptr;
  Sighting* sightings = nullptr;

  template <class Team>
  SWARMFIT_MATH void run(int pick) const;
};

template <class Team>
class FacePacker {
 public:
  SWARMFIT_MATH FacePacker(const PackFaces& job, long long face, double* row)
      : job_(job),
        face_(face),
        camera_(job.cameras == nullptr ? job.camera : job.cameras[face]),
        row_(row),
        u_(row + job.form.header + kU * job.form.stride),
        v_(row + job.form.header + kV * job.form.stride),
        weight_(row + job.form.header + kWeight * job.form.stride) {}

  SWARMFIT_MATH Sighting pack(const unsigned char* kept = nullptr) {
    Team::each(job_.form.row_size(), [&](int i) { row_[i] = 0; });
    if (is_broken()) return {Status::bad_row};
    const bool is_computable = collect();
    if (is_computable && job_.is_calibrated) remove_distortion();
    if (kept != nullptr) {
      each_seen([&](int i) {
        if (kept[i] == 0) drop(i);
      });
    }
    if (job_.confidences != nullptr) weigh();
    points_ = sum_seen([](int) { return 1.0; });
    if (points_ < kFewestPoints) return {Status::too_few_points};
    if (!is_computable) return {Status::not_finite};
    measure();
    if (radius_ < kLeastRadius) return {Status::too_few_points};

    const bool searches_all = job_.form.kind == ObjectiveKind::pose;
    const double assumed = kAssumedNoise * radius_;
    const double noise = is_number(job_.noise_px) ? job_.noise_px : assumed;
    const Range& range = camera_.focal;
    const double focal =
        camera_.fits_focal() ? square_root(range.lower * range.upper) : range.lower;
    Team::each(1, [&](int) {
      // The search for the rotation ignores the shape, whose errors are of the assumed size.
      row_[kKnee] = square(kKneeInDeviations * (searches_all ? noise : greater(noise, assumed)));
      row_[kInverseKnee] = 1 / row_[kKnee];
      row_[kPriorWeight] = job_.has_shape_prior ? square(noise) : 0;
      row_[kFocalScale] = searches_all && camera_.fits_focal() ? 1 : focal;
      row_[kNoise] = noise;
      row_[kRadius] = radius_;
      row_[kPoints] = points_;
    });
    searches_all ? place_in_ranges() : place_by_rotation(focal);
    return {is_on_a_line() ? Status::unidentifiable : Status::ok, noise, radius_, points_};
  }

 private:
  static constexpr int kFewestPoints = 4;
  static constexpr double kLeastRadius = 1e-6;
  // A detector's usual error, as a share of the landmarks' radius.
  static constexpr double kAssumedNoise = 0.03;
  // When the search places the head, landmarks beyond this many radii count as outliers.
  static constexpr double kPlausibleRadii = 2.5;
  // The squares of larger coordinates could overflow float32.
  static constexpr double kLargestCoordinate = 1e12;

  template <class F>
  SWARMFIT_MATH void each_seen(const F& f) const {
    Team::each(job_.form.terms, [&](int i) {
      if (weight_[i] != 0) f(i);
    });
  }

  template <class F>
  [[nodiscard]] SWARMFIT_MATH double sum_seen(const F& f) const {
    return Team::sum(job_.form.terms, [&](int i) { return weight_[i] != 0 ? f(i) : 0.0; });
  }

  SWARMFIT_MATH void drop(int i) const { u_[i] = v_[i] = weight_[i] = 0; }

  [[nodiscard]] SWARMFIT_MATH Point2 landmark(int number) const {
    const double* xy = job_.coordinates + 2 * (face_ * job_.landmarks + number);
    return {xy[0], xy[1]};
  }

  [[nodiscard]] SWARMFIT_MATH bool is_broken() const {
    if (!is_number(camera_.width)) return true;
    if (job_.broken != nullptr) return job_.broken[face_] != 0;
    // With NaN in it, a point is only missing.
    return 0 < Team::sum(job_.landmarks, [&](int i) {
             const auto [x, y] = landmark(i);
             return is_number(x) && is_number(y) && !(is_finite(x) && is_finite(y)) ? 1.0 : 0.0;
           });
  }

  // False if a coordinate is too large to compute with.
  [[nodiscard]] SWARMFIT_MATH bool collect() const {
    const Point2 unit = job_.is_normalized ? Point2{camera_.width, camera_.height} : Point2{1, 1};
    return 0 == Team::sum(job_.form.terms, [&](int i) {
             const Point2 stated = landmark(job_.sources[i]);
             const double x = stated.x * unit.x;
             const double y = stated.y * unit.y;
             if (!is_number(x) || !is_number(y) || job_.weights[i] == 0) return 0.0;
             weight_[i] = job_.weights[i];
             if (greater(magnitude(x), magnitude(y)) >= kLargestCoordinate) return 1.0;
             u_[i] = (job_.is_mirrored ? camera_.width - x : x) - camera_.cx;
             v_[i] = y - camera_.cy;
             return 0.0;
           });
  }

  SWARMFIT_MATH void remove_distortion() const {
    each_seen([&](int i) {
      const Point2 ideal = undistort(job_.optics, camera_, {u_[i], v_[i]});
      u_[i] = ideal.x;
      v_[i] = ideal.y;
      if (!is_number(ideal.x)) drop(i);
    });
  }

  // Confidences are scaled to a mean of 1. Otherwise low ones would shrink a face's errors, and
  // make its fit look better.
  SWARMFIT_MATH void weigh() const {
    const auto confidence = [&](int i) {
      const double stated = job_.confidences[face_ * job_.landmarks + job_.sources[i]];
      return is_finite(stated) ? stated : 1;
    };
    each_seen([&](int i) {
      if (confidence(i) <= 0) drop(i);
    });
    const double mean = sum_seen(confidence) / sum_seen([](int) { return 1.0; });
    each_seen([&](int i) { weight_[i] *= confidence(i) / mean; });
  }

  template <class F>
  [[nodiscard]] SWARMFIT_MATH double typical(const F& f) const {
    if (points_ < kFewPoints) return sum_seen(f) / points_;
    return Team::median(job_.form.terms, static_cast<int>(points_),
                        [&](int i) { return weight_[i] != 0 ? f(i) : infinity<double>(); });
  }

  [[nodiscard]] SWARMFIT_MATH Point2 offset(int i) const { return Point2{u_[i], v_[i]} - centre_; }

  SWARMFIT_MATH void measure() {
    centre_ = {typical([&](int i) { return u_[i]; }), typical([&](int i) { return v_[i]; })};
    radius_ = square_root(typical([&](int i) { return squared_length(offset(i)); }));
  }

  [[nodiscard]] SWARMFIT_MATH bool is_on_a_line() const {
    constexpr double kThinnest = 1e-4;  // about the ratio of the two principal variances
    Array<double, 5> sums{};
    each_seen([&](int i) {
      const auto [u, v] = offset(i);
      sums = {sums[0] + u, sums[1] + v, sums[2] + u * u, sums[3] + u * v, sums[4] + v * v};
    });
    for (double& sum : sums.items) sum = Team::total(sum);
    const double uu = sums[2] - sums[0] * sums[0] / points_;
    const double uv = sums[3] - sums[0] * sums[1] / points_;
    const double vv = sums[4] - sums[1] * sums[1] / points_;
    return uu * vv - uv * uv < kThinnest * square(uu + vv);
  }

  // A landmark at (a, b) on the plane z = 1 asks that c = R p + t meet c.x = a c.z and c.y = b c.z.
  // The least-squares t for those equations is linear in R.
  SWARMFIT_MATH void place_by_rotation(double focal) const {
    const double reach = square(kPlausibleRadii * radius_);
    const double per_pixel = 1 / focal;
    Array<Array<double, 4>, 4> moments{};  // of (p, 1) and (1, a, b, a^2 + b^2)
    each_seen([&](int i) {
      if (squared_length(offset(i)) > reach) return;
      const double a = u_[i] * per_pixel;
      const double b = v_[i] * per_pixel;
      const Vector3<double> p = vector_at(Strided<double>{job_.constants + i, job_.form.stride}, 0);
      const double weight = weight_[i];
      const Array<double, 4> weighted{weight, weight * a, weight * b, weight * (a * a + b * b)};
      const Array<double, 4> point{p.x, p.y, p.z, 1};
      for (int k = 0; k < 4; ++k) {
        for (int j = 0; j < 4; ++j) moments[k][j] += weighted[j] * point[k];
      }
    });
    for (Array<double, 4>& line : moments.items) {
      for (double& moment : line.items) moment = Team::total(moment);
    }

    // Each column of the placement solves the normal equations for one entry of R.
    const Array<double, 4>& n = moments[3];
    const double per_weight = 1 / n[0];
    const double per_spread = 1 / (n[3] - (n[1] * n[1] + n[2] * n[2]) * per_weight);
    const auto solve = [&](int column, double x, double y, double z) {
      const double depth = (z + (n[1] * x + n[2] * y) * per_weight) * per_spread;
      row_[kPlacement + column] = (x + n[1] * depth) * per_weight;
      row_[kPlacement + 9 + column] = (y + n[2] * depth) * per_weight;
      row_[kPlacement + 18 + column] = depth;
    };
    Team::each(1, [&](int) {
      for (int axis = 0; axis < 3; ++axis) {
        const Array<double, 4>& m = moments[axis];
        solve(3 * axis, -m[0], 0, m[1]);
        solve(3 * axis + 1, 0, -m[0], m[2]);
        solve(3 * axis + 2, m[1], m[2], -m[3]);
      }
    });
  }

  // Where the job sets no bounds, the search covers a wide range around the place that the face's
  // size suggests.
  SWARMFIT_MATH void place_in_ranges() const {
    const double millimetres_per_pixel = job_.model_radius / radius_;
    const auto sideways = [&](double pixels) {
      const double middle = 0.9 * pixels * millimetres_per_pixel;
      const double slack = 0.5 * magnitude(middle) + job_.model_radius;
      return Range{middle - slack, middle + slack};
    };
    const Array<Range, 3> ranges{sideways(centre_.x), sideways(centre_.y),
                                 Range{0.4 * camera_.focal.lower * millimetres_per_pixel,
                                       1.4 * camera_.focal.upper * millimetres_per_pixel}};
    Team::each(3, [&](int axis) {
      const Range& range = ranges[axis];
      row_[kPlacement + 2 * axis] = job_.has_bounds[axis] ? 0 : (range.lower + range.upper) / 2;
      row_[kPlacement + 2 * axis + 1] = job_.has_bounds[axis] ? 1 : range.width() / 2;
    });
  }

  const PackFaces& job_;
  long long face_;
  Pinhole camera_;
  double* row_;
  double* u_;
  double* v_;
  double* weight_;  // 0 for a landmark that was not seen
  double points_ = 0;
  Point2 centre_{};
  double radius_ = 0;
};

template <class Team>
SWARMFIT_MATH void PackFaces::run(int pick) const {
  const int face = picks == nullptr ? pick : picks[pick];
  double* const row = rows + static_cast<long long>(face) * form.row_size();
  const Sighting sighting =
      FacePacker<Team>(*this, face, row)
          .pack(kept == nullptr ? nullptr : kept + static_cast<long long>(pick) * form.terms);
  Team::each(1, [&](int) { sightings[face] = sighting; });
}

}  // namespace swarmfit::pose
