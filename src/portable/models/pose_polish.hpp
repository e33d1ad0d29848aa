// The polish of one face: Levenberg-Marquardt from its swarm's best particle, always in float64.
#pragma once

#include "portable/methods/levenberg_marquardt.hpp"
#include "portable/models/pose.hpp"
#include "portable/models/pose_residuals.hpp"
#include "portable/numeric/geometry.hpp"

namespace swarmfit::pose {

// The numbers in a face's record.
enum Record : unsigned char {
  kCost,
  kEvaluations,
  kRootMeanSquare,
  kTypicalMiss,
  kDeviations,  // of yaw, and then
  kPitchDeviation,
  kRollDeviation,
  kParameters
};

SWARMFIT_MATH constexpr int record_size(int modes) { return kParameters + (kShape + modes); }

// The number after the record is the cost of a twin that fits as well, or else infinite.
SWARMFIT_MATH constexpr int polished_size(const Polish& polish) {
  return record_size(polish.modes) + (polish.reports_twin ? 1 : 0);
}

// How far a mode may go, in standard deviations, where no prior holds it.
inline constexpr double kShapeLimit = 3;

template <class Team>
class Polisher {
 public:
  SWARMFIT_MATH static constexpr int scratch_size(const Form& form, const Polish& polish) {
    const int size = kShape + polish.modes;
    return Residuals<Team>::scratch_size(form) + 3 * size + Solver::scratch_size(size);
  }

  SWARMFIT_MATH Polisher(Team& team, const Form& form, const Polish& polish,
                         const double* constants, double* scratch)
      : team_(team),
        form_(form),
        polish_(polish),
        constants_(constants),
        size_(kShape + polish.modes),
        solver_scratch_(scratch),
        residuals_scratch_(scratch + Solver::scratch_size(size_)),
        x_(residuals_scratch_ + Residuals<Team>::scratch_size(form)),
        lower_(x_ + size_),
        upper_(lower_ + size_) {}

  // With no evaluations to spend, this only measures the particle.
  SWARMFIT_MATH void run(const double* row, const double* particle, int evaluations,
                         double* record) {
    start_from(row, particle);
    Polish polish = polish_;
    polish.estimate_noise = polish.estimate_noise && evaluations > 0;

    int left = evaluations;
    double best_cost = 0;
    auto twin_cost = infinity<double>();
    for (int attempt = 0; attempt < (polish.try_twin && left > 0 ? 2 : 1); ++attempt) {
      if (attempt > 0) switch_to_twin();
      Residuals<Team> residuals(team_, form_, polish, constants_, row, residuals_scratch_);
      Solver solver(size_, lower_, upper_, solver_scratch_);
      const double cost = solver.minimize(residuals, x_, left);
      if (attempt > 0 && is_twin(record, cost - best_cost, residuals.noise_variance())) {
        twin_cost = greater(cost, best_cost);
      }
      if (attempt > 0 && !(cost < best_cost)) break;
      best_cost = cost;
      write(residuals, solver, cost, record);
    }
    team_.each(1, [&](int) {
      record[kEvaluations] = evaluations - left;
      if (polish.reports_twin) record[record_size(polish.modes)] = twin_cost;
    });
  }

 private:
  using Solver = NormalEquations<Team>;

  SWARMFIT_MATH void start_from(const double* row, const double* particle) {
    const bool full = form_.kind == ObjectiveKind::pose;
    View<double> view = full ? FullPose<double>(form_, row, particle).view
                             : RotationOnly<double>(form_, row, particle).view;
    if (polish_.fit_focal && !full) {
      // If a bound changes the depth, the focal length changes with it, so the face keeps its size.
      const Range& allowed = polish_.bounds[kTz];
      const double depth = clamp(view.translation.z, allowed.lower, allowed.upper);
      view.focal *= depth / greater(view.translation.z, allowed.lower * 1e-6);
    }
    const int angles = full ? kYaw : 0;
    team_.each(1, [&](int) {
      x_[kTx] = view.translation.x;
      x_[kTy] = view.translation.y;
      x_[kTz] = view.translation.z;
      for (int i = 0; i < 3; ++i) x_[kYaw + i] = particle[angles + i];
      x_[kFocal] = view.focal;
      for (int i = 0; i < kShape; ++i) {
        const bool pinned = i == kFocal && !polish_.fit_focal;
        lower_[i] = pinned ? view.focal : polish_.bounds[i].lower;
        upper_[i] = pinned ? view.focal : polish_.bounds[i].upper;
      }
    });
    team_.each(polish_.modes, [&](int mode) {
      const int i = kShape + mode;
      x_[i] = full ? particle[i] : 0;
      upper_[i] = polish_.shape_prior ? infinity<double>() : kShapeLimit;
      lower_[i] = -upper_[i];
    });
    confine();
  }

  SWARMFIT_MATH void confine() {
    team_.each(size_, [&](int i) { x_[i] = clamp(x_[i], lower_[i], upper_[i]); });
  }

  SWARMFIT_MATH static Vector3<double> reflect(const Vector3<double>& v,
                                               const Vector3<double>& normal) {
    return v + scaled(-2 * dot(v, normal) / dot(normal, normal), normal);
  }

  // A nearly flat object looks much the same when it is tilted the opposite way about the line of
  // sight. That pose is the twin. A short search cannot tell which of the two costs less.
  SWARMFIT_MATH void switch_to_twin() {
    team_.each(1, [&](int) {
      const Rotation<double> r = rotation_of(x_[kYaw], x_[kPitch], x_[kRoll]);
      const Vector3<double> sight{x_[kTx], x_[kTy], x_[kTz]};
      const Vector3<double> normal = rotate(r, polish_.flattest);
      const Angles twin =
          angles_of({reflect(reflect(r.x, normal), sight), reflect(reflect(r.y, normal), sight),
                     reflect(reflect(r.z, normal), sight)});
      x_[kYaw] = twin.yaw;
      x_[kPitch] = twin.pitch;
      x_[kRoll] = twin.roll;
    });
    team_.each(polish_.modes, [&](int mode) { x_[kShape + mode] = 0; });
    confine();
  }

  // Whether the present pose is far from the record's, and costs about the same.
  SWARMFIT_MATH bool is_twin(const double* record, double extra_cost, double variance) const {
    constexpr double kMostVariances = 4;
    constexpr double kFarDeviations = 4;
    constexpr double kFarDegrees = 10;
    const double* known = record + kParameters;
    bool is_far = false;
    for (int angle = 0; angle < 3; ++angle) {
      const double turn = x_[kYaw + angle] - known[kYaw + angle];
      is_far = is_far || magnitude(SWARMFIT_LIBM(remainder)(turn, 360.0)) >
                             greater(kFarDegrees, kFarDeviations * record[kDeviations + angle]);
    }
    // Near a pitch of 90 degrees, angles that are far apart may be one rotation.
    is_far = is_far && degrees_between(view_of(x_).rotation, view_of(known).rotation) > kFarDegrees;
    return is_far && magnitude(extra_cost) < kMostVariances * variance;
  }

  SWARMFIT_MATH void write(Residuals<Team>& residuals, Solver& solver, double cost,
                           double* record) {
    residuals.renew(x_, solver.matrix());
    const bool determined = solver.factor_undamped();
    for (int angle = 0; angle < 3; ++angle) {
      const int i = kYaw + angle;
      const double deviation =
          determined ? square_root(residuals.variance_of(i, solver.inverse_column(i))) : 180;
      // An angle that the landmarks leave open could be anything.
      team_.each(1, [&](int) { record[kDeviations + angle] = lesser(deviation, 180.0); });
    }
    const double root_mean_square = residuals.root_mean_square();
    const double typical_miss = residuals.typical_miss();
    team_.each(1, [&](int) {
      record[kCost] = cost;
      record[kRootMeanSquare] = root_mean_square;
      record[kTypicalMiss] = typical_miss;
    });
    team_.each(size_, [&](int i) { record[kParameters + i] = x_[i]; });
  }

  Team& team_;
  const Form& form_;
  const Polish& polish_;
  const double* constants_;
  int size_;
  double* solver_scratch_;
  double* residuals_scratch_;
  double* x_;
  double* lower_;
  double* upper_;
};

}  // namespace swarmfit::pose
