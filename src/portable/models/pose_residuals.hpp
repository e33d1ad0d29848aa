// One face as a least-squares problem for levenberg_marquardt.hpp, with exact derivatives.
// It asks more of the team, whose `Number` holds one landmark or a SIMD pack of them:
//
//   Team::load(p), Team::store(p, number)
//   Team::each_term(n, f)              f(i) for each Number of the n landmarks that is the caller's
//   Team::total(number)                its sum over the team, known to all members
//   team.gram(n, columns, normal, f)   the products of all columns of the Jacobian; f(i, put) calls
//                                      put(column, du, dv) for every column
//   team.add_up(n, columns, sums, f)   the sum of each column; f(i, put) calls put(column, number)
#pragma once

#include "portable/models/loss.hpp"
#include "portable/models/objective.hpp"
#include "portable/models/pose.hpp"
#include "portable/numeric/geometry.hpp"
#include "portable/numeric/range.hpp"

namespace swarmfit::pose {

// The settings of the polish, which are the same for every face of a job.
struct Polish {
  int modes;
  bool shape_prior;
  bool estimate_noise;
  bool fit_focal;
  bool try_twin;
  bool reports_twin;         // in a number after the record
  Vector3<double> flattest;  // the direction in which the model is thinnest
  Array<Range, kShape> bounds;
};

// A model's errors repeat from one landmark to the next, so they hold less information about the
// shape than their number suggests. The prior weighs this many times the estimated variance.
inline constexpr double kPriorCaution = 4;

template <class Team>
class Residuals {
 public:
  using Number = typename Team::Number;

  SWARMFIT_MATH static constexpr int scratch_size(const Form& form) { return 4 * form.stride; }

  SWARMFIT_MATH Residuals(Team& team, const Form& form, const Polish& polish,
                          const double* constants, const double* row, double* scratch)
      : team_(team),
        form_(form),
        polish_(polish),
        constants_(constants),
        observations_(row + form.header),
        errors_(scratch),
        arms_(scratch + form.stride),
        radius_(row[kRadius]),
        points_(row[kPoints]),
        estimates_(polish.estimate_noise && spare() >= kLeastSpare) {
    set_variance(square(row[kNoise]));
  }

  [[nodiscard]] SWARMFIT_MATH int size() const { return kShape + polish_.modes; }

  // A gain is negligible beside the noise if that is measured. A stated or assumed noise may be far
  // above the true one, so the cost is the yardstick then.
  [[nodiscard]] SWARMFIT_MATH double negligible() const {
    return estimates_ ? kNegligibleVariance * variance_
                      : kNegligibleCost * cost_ + square(kLeastNoise * radius_);
  }

  SWARMFIT_MATH double cost(const double* x) {
    is_accepted_ = false;
    view_ = view_of(x);
    const View<double> view = view_;  // which the compiler then knows that no store changes
    Team::each_term(form_.terms, [&](int i) {
      const Vector3<Number> arm =
          rotate(view.rotation, shaped<Number>(constants(i), x, polish_.modes));
      Team::store(arms_ + i, arm.x);
      Team::store(arms_ + form_.stride + i, arm.y);
      Team::store(arms_ + 2 * form_.stride + i, arm.z);
      Team::store(errors_ + i,
                  observed(i)[kWeight] * miss(place(view, arm), view.focal, observed(i)).squared());
    });
    return cost_of_errors(x);
  }

  SWARMFIT_MATH double accept(const double* x, double cost) {
    is_accepted_ = true;
    gain_since_whole_ += cost_ - cost;
    cost_ = cost;
    if (!estimates_) return cost_;
    const double unbiased = typical_error() * 2 * points_ / spare();
    set_variance(greater(unbiased / kTypicalPerVariance, square(kLeastNoise * radius_)));
    return cost_ = cost_of_errors(x);
  }

  // x must be the point last costed.
  //
  // J'J is most of the work, and changes little once the fit has settled. The last steps therefore
  // keep it, and renew only the gradient, which alone decides where the minimum is.
  SWARMFIT_MATH void linearize(const double* x, double* normal) {
    linearize(x, normal,
              !estimates_ || !(gain_since_whole_ < kSettledGain * variance_) ||
                  magnitude(variance_ - whole_variance_) > lesser(variance_, whole_variance_));
  }

  // Standard errors need the J'J of the final point. Afterwards x is the point last costed.
  SWARMFIT_MATH void renew(const double* x, double* normal) {
    if (!is_accepted_) cost(x);
    if (!is_whole_) linearize(x, normal, true);
  }

  SWARMFIT_MATH void linearize(const double* x, double* normal, bool is_whole) {
    is_whole_ = is_whole;
    const double added_weight = prior_weight_ - (is_whole ? 0 : weight_in_normal_);
    weight_in_normal_ = prior_weight_;
    if (is_whole) {
      gain_since_whole_ = 0;
      whole_variance_ = variance_;
    }

    const View<double> view = view_;
    const double yaw = x[kYaw] / 180;
    const Rotation<double> axes{
        {0, kRadiansPerDegree, 0},
        scaled(kRadiansPerDegree, Vector3<double>{cos_pi(yaw), 0, -sin_pi(yaw)}),
        scaled(kRadiansPerDegree, view.rotation.z)};
    if (is_whole) {
      team_.gram(form_.terms, size() + 1, normal,
                 [&](int i, auto&& put) { put_jacobian(view, axes, i, put); });
    } else {
      team_.add_up(form_.terms, size(), normal + size() * (size() + 1),
                   [&](int i, auto&& put) { put_gradient(view, axes, i, put); });
    }

    team_.each(polish_.modes, [&](int mode) {
      const int i = kShape + mode;
      normal[i * (size() + 2)] += added_weight;
      normal[size() * (size() + 1) + i] += prior_weight_ * x[i];
    });
  }

  // A smooth median of the weighted squared errors at the point last costed: the s for which e / (e
  // + s) averages one half. Outliers barely move it, and it needs no sorting.
  SWARMFIT_MATH double typical_error() {
    const double floor = square(kLeastNoise * radius_);
    constexpr int kMostRounds = 40;
    constexpr double kMostChange = 1e4;  // in one round
    constexpr double kTolerance = 0.02;
    for (int round = 0; round < kMostRounds; ++round) {
      const double total = sum_terms([&](int i) {
        const Number error = Team::load(errors_ + i);
        return error * reciprocal(error + typical_);
      });
      const double odds = total / greater(points_ - total, 1e-9);
      typical_ =
          greater(typical_ * clamp(odds * square_root(odds), 1 / kMostChange, kMostChange), floor);
      if (magnitude(odds - 1) < kTolerance || typical_ == floor) break;
    }
    return typical_;
  }

  // What a fit is judged by, at the point last costed. A pose can hit any three landmarks, and
  // often a fourth. So wild ones are forgiven only if five others agree, and else they count in
  // full.
  SWARMFIT_MATH double typical_miss() {
    constexpr double kFewestToAgree = 5;
    constexpr double kMostToCheck = 2 * kFewestToAgree;  // of more, the median sees it
    constexpr double kWildMiss = 0.2;                    // of the radius
    const double typical = square_root(typical_error());
    if (points_ > kMostToCheck) return typical;
    const Number limit =
        greater(square(kWildMiss * radius_), square(kKneeInDeviations) * variance_);
    const double wild = sum_terms(
        [&](int i) { return select(limit < Team::load(errors_ + i), Number(1.0), Number(0.0)); });
    if (wild == 0 || points_ - wild >= kFewestToAgree) return typical;
    return square_root(sum_terms([&](int i) { return Team::load(errors_ + i); }) / wild);
  }

  [[nodiscard]] SWARMFIT_MATH double noise_variance() const { return variance_; }

  // What the loss leaves of a landmark's weight at the point last accepted. 0 if it was not seen.
  [[nodiscard]] SWARMFIT_MATH Number share_of_weight(int i) const {
    return select(Number(0.0) < observed(i)[kWeight], loss_.slope(Team::load(errors_ + i)),
                  Number(0.0));
  }

  // A parameter's variance, from its column of the inverse normal equations. A cautious prior pulls
  // the shape further toward the mean than it should, and that adds to the error.
  SWARMFIT_MATH double variance_of(int parameter, const double* column) {
    const double pulled =
        team_.sum(polish_.modes, [&](int mode) { return square(column[kShape + mode]); });
    return variance_ * column[parameter] + prior_weight_ * (prior_weight_ - variance_) * pulled;
  }

  // Unweighted, over the landmarks that count, at the point last costed.
  SWARMFIT_MATH double root_mean_square() {
    const double total = sum_terms([&](int i) {
      const Number weight = observed(i)[kWeight];
      return select(Number(0.0) < weight, Team::load(errors_ + i) / weight, Number(0.0));
    });
    return square_root(total / points_);
  }

 private:
  static constexpr double kLeastSpare = 12;            // degrees of freedom, to measure the noise
  static constexpr double kLeastNoise = 1e-7;          // of the face's radius
  static constexpr double kWidestKnee = 0.25;          // of the same
  static constexpr double kTypicalPerVariance = 1.22;  // for Gaussian noise on two coordinates
  static constexpr double kFirstTypicalMiss = 0.05;    // of the radius
  static constexpr double kNegligibleVariance = 1e-3;
  static constexpr double kNegligibleCost = 1e-7;
  // A fit has settled while it gains fewer variances than this, and the variance has not halved or
  // doubled.
  static constexpr double kSettledGain = 500;

  struct Column {
    const double* first;
    int stride;

    SWARMFIT_MATH Number operator[](int line) const { return Team::load(first + line * stride); }
  };

  [[nodiscard]] SWARMFIT_MATH Column constants(int i) const {
    return {constants_ + i, form_.stride};
  }
  [[nodiscard]] SWARMFIT_MATH Column observed(int i) const {
    return {observations_ + i, form_.stride};
  }

  // The degrees of freedom: coordinates seen, less parameters.
  [[nodiscard]] SWARMFIT_MATH double spare() const {
    return 2 * points_ - size() + (polish_.fit_focal ? 0 : 1);
  }

  SWARMFIT_MATH void set_variance(double variance) {
    variance_ = variance;
    // While the pose is rough the estimated noise is large. The knee is capped so that outliers
    // still lose their weight.
    const double most = estimates_ ? square(kWidestKnee * radius_) : infinity<double>();
    const double knee = lesser(square(kKneeInDeviations) * variance, most);
    loss_ = {form_.loss, knee, 1 / knee};
    prior_weight_ = polish_.shape_prior ? variance * (estimates_ ? kPriorCaution : 1) : 0;
  }

  template <class F>
  [[nodiscard]] SWARMFIT_MATH double sum_terms(const F& f) const {
    Number sum = 0.0;
    Team::each_term(form_.terms, [&](int i) { sum = sum + f(i); });
    return Team::total(sum);
  }

  SWARMFIT_MATH double cost_of_errors(const double* x) {
    const auto losses = loss_.template total<Number>([&](const auto& add) {
      Team::each_term(form_.terms, [&](int i) { add(Team::load(errors_ + i)); });
    });
    return Team::total(losses) + prior_weight_ * team_.sum(polish_.modes, [&](int mode) {
      return square(x[kShape + mode]);
    });
  }

  SWARMFIT_MATH static Vector3<Number> place(const View<double>& view, const Vector3<Number>& arm) {
    return {arm.x + view.translation.x, arm.y + view.translation.y, arm.z + view.translation.z};
  }

  // A landmark at the point last costed. `pull` is what its error counts in a step.
  struct Landmark {
    Vector3<Number> arm;
    Vector3<Number> point;
    Number near;
    Miss<Number> error;
    Number pull;
  };

  [[nodiscard]] SWARMFIT_MATH Landmark landmark_at(const View<double>& view, int i) const {
    const Vector3<Number> arm = vector_at(Column{arms_ + i, form_.stride}, 0);
    const Vector3<Number> point = place(view, arm);
    return {arm, point, nearness(point), miss(point, view.focal, observed(i)),
            observed(i)[kWeight] * loss_.slope(Team::load(errors_ + i))};
  }

  // How a number changes as the head moves, turns and changes shape, and with the focal length.
  struct Slopes {
    Vector3<Number> move;
    Vector3<Number> turn;
    Vector3<Number> model;
    Number focal;
  };

  // For the number a u + b v, where (u, v) is the landmark's place in the image. `axes` holds the
  // axes that yaw, pitch and roll turn about.
  SWARMFIT_MATH static Slopes slopes_of(const View<double>& view, const Rotation<double>& axes,
                                        const Landmark& landmark, Number a, Number b) {
    const Number zoom = view.focal * landmark.near;
    const Number focal = (a * landmark.point.x + b * landmark.point.y) * landmark.near;
    const Vector3<Number> move{a * zoom, b * zoom, -focal * zoom};
    return {move, rotate_back(axes, cross(landmark.arm, move)), rotate_back(view.rotation, move),
            focal};
  }

  template <class Put, class... Lines>
  SWARMFIT_MATH void put_slopes(int i, Put& put, const Lines&... lines) const {
    put(kTx, lines.move.x...);
    put(kTy, lines.move.y...);
    put(kTz, lines.move.z...);
    put(kYaw, lines.turn.x...);
    put(kPitch, lines.turn.y...);
    put(kRoll, lines.turn.z...);
    put(kFocal, lines.focal...);
    for (int mode = 0; mode < polish_.modes; ++mode) {
      const Vector3<Number> displacement = vector_at(constants(i), 1 + mode);
      put(kShape + mode, dot(lines.model, displacement)...);
    }
  }

  template <class Put>
  SWARMFIT_MATH void put_jacobian(const View<double>& view, const Rotation<double>& axes, int i,
                                  Put& put) const {
    const Landmark landmark = landmark_at(view, i);
    const Number root = square_root(landmark.pull);
    put_slopes(i, put, slopes_of(view, axes, landmark, root, 0.0),
               slopes_of(view, axes, landmark, 0.0, root));
    put(size(), root * landmark.error.u, root * landmark.error.v);
  }

  template <class Put>
  SWARMFIT_MATH void put_gradient(const View<double>& view, const Rotation<double>& axes, int i,
                                  Put& put) const {
    const Landmark landmark = landmark_at(view, i);
    put_slopes(i, put,
               slopes_of(view, axes, landmark, landmark.pull * landmark.error.u,
                         landmark.pull * landmark.error.v));
  }

  Team& team_;
  const Form& form_;
  const Polish& polish_;
  const double* constants_;
  const double* observations_;
  // At the point last costed: each landmark's weighted squared error, and its rotated place.
  double* errors_;
  double* arms_;
  View<double> view_{};
  bool is_accepted_ = false;
  double radius_;
  double points_;
  bool estimates_;
  double typical_ = square(kFirstTypicalMiss * radius_);
  double variance_ = 0;
  double prior_weight_ = 0;
  double cost_ = 0;
  // Since the last whole J'J, and at that time.
  double gain_since_whole_ = 0;
  double whole_variance_ = 0;
  double weight_in_normal_ = 0;
  bool is_whole_ = true;
  RobustLoss<double> loss_{};
};

}  // namespace swarmfit::pose
