// The polish of one curve: Levenberg-Marquardt from its swarm's best point, by one thread or by
// threads that all do the same.
//
// The model gives `size()` parameters, of which the swarm has searched the first `searched()`; the
// rest are linear. `model.normal(x, matrix)` returns the cost, and writes the lower triangle of
// [J r]' [J r], with the loss already in both. A model of differential equations is as
// fit_descent.hpp says.
#pragma once

#include "portable/methods/levenberg_marquardt.hpp"
#include "portable/methods/linear_part.hpp"
#include "portable/models/fit_descent.hpp"
#include "portable/numeric/range.hpp"
#include "portable/numeric/solo_team.hpp"

namespace swarmfit::fit {

// A row's header: whether its swarm searches across magnitudes (see `toward_anchor`), whether its
// polish begins at the user's starting values, the cost above which a minimum need not be exact,
// the knee of the loss, and the cost of rounding alone. Where a search may hold coordinates, their
// values follow, with NaN for those that it moves. Then come the curve's constants, such as bounds
// that its data set.
enum Header : unsigned char {
  kAcrossMagnitudes,
  kFromStart,
  kCostToBeat,
  kKnee,
  kRoundingCost,
  kHeader
};

// A record is these, then each parameter's coordinate, then each one's variance for unit noise.
// kInflation is the largest variance inflation factor, which says how nearly collinear the
// parameters are.
enum Record : unsigned char { kCost, kEvaluations, kInflation, kCoordinates };

SWARMFIT_MATH constexpr int record_size(int parameters) { return kCoordinates + 2 * parameters; }

// How far rounding can move a cost, given the cost of the rounding errors alone.
SWARMFIT_MATH double rounding_noise(double cost, double rounding_cost) {
  return rounding_cost + square_root(magnitude(cost * rounding_cost));
}

struct Bounds : Axis {
  double anchor = 0;  // see `toward_anchor`; NaN if the range spans few magnitudes
  bool may_be_held = false;
  bool moves_states = false;  // of differential equations
  int start_place = 0;        // in the header, if each curve has a start of its own

  // What a particle's position stands for.
  [[nodiscard]] SWARMFIT_MATH double coordinate_of(double position, const double* header) const {
    if (header[kAcrossMagnitudes] == 0 || !is_number(anchor) || position == anchor) return position;
    return toward_anchor(position, anchor, 1 / ((position < anchor ? lower : upper) - anchor));
  }
};

// A team for small matrices. It factors them as L D L', and keeps the reciprocals of D.
struct SmallTeam : SoloTeam {
  SWARMFIT_MATH static constexpr int pitch(int size) { return size; }

  SWARMFIT_MATH static bool factor(double* matrix, int size) {
    for (int j = 0; j < size; ++j) {
      double* column = matrix + j * size;
      if (!(column[j] > 0)) return false;
      column[j] = 1 / column[j];
      for (int k = j + 1; k < size; ++k) {
        const double share = column[k] * column[j];
        for (int i = k; i < size; ++i) matrix[k * size + i] -= column[i] * share;
        column[k] = share;
      }
    }
    return true;
  }

  SWARMFIT_MATH static void substitute(const double* factor, int size, double* vector) {
    for (int j = 0; j < size; ++j) {
      for (int i = j + 1; i < size; ++i) vector[i] -= factor[j * size + i] * vector[j];
    }
    for (int j = size - 1; j >= 0; --j) {
      double rest = vector[j] * factor[j * size + j];
      for (int i = size - 1; i > j; --i) rest -= factor[j * size + i] * vector[i];
      vector[j] = rest;
    }
  }
};

SWARMFIT_MATH constexpr int scratch_size(int parameters) {
  return 3 * parameters + 2 * (parameters + 1) * (parameters + 1) +
         NormalEquations<SmallTeam>::scratch_size(parameters);
}

template <class Model>
class Polisher {
 public:
  SWARMFIT_MATH Polisher(const Model& model, double* scratch)
      : model_(model),
        x_(scratch),
        lower_(x_ + size()),
        upper_(lower_ + size()),
        latest_(upper_ + size()),
        linear_(latest_ + square(size() + 1)) {}

  SWARMFIT_MATH void run(const Bounds* bounds, const double* header, const double* leader,
                         int evaluations, double* record) {
    rounding_cost_ = header[kRoundingCost];
    cost_to_beat_ = header[kCostToBeat];
    for (int i = 0; i < size(); ++i) {
      const Bounds& b = bounds[i];
      double x = i < model_.searched() ? b.coordinate_of(leader[i], header) : 0;
      const double start = b.start_place > 0 ? header[b.start_place] : b.start;
      if (header[kFromStart] != 0 && is_number(start)) x = start;
      if (b.may_be_held && is_number(header[kHeader + i])) x = header[kHeader + i];
      x_[i] = clamp(x, b.lower, b.upper);
      lower_[i] = b.discrete ? x_[i] : b.lower;
      upper_[i] = b.discrete ? x_[i] : b.upper;
    }
    left_ = evaluations;
    NormalEquations<SmallTeam> equations(size(), lower_, upper_, linear_ + square(size() + 1));
    if constexpr (requires { model_.is_likelihood(); }) {
      TrustRegion<Model, NormalEquations<SmallTeam>, Bounds> search(
          model_, equations, bounds, {x_, lower_, upper_, latest_, linear_});
      record[kCost] = search.run(cost_to_beat_, left_);
    } else {
      record[kCost] = equations.minimize<ThoroughDamping>(*this, x_, left_);
    }
    record[kEvaluations] = evaluations - left_;

    const bool factored = equations.factor_undamped();
    double inflation = factored ? 1 : infinity<double>();
    for (int i = 0; i < size(); ++i) {
      const double variance = factored ? equations.inverse_column(i)[i] : 0;
      const double own = equations.curvature(i);
      if (lower_[i] < upper_[i]) {
        inflation = greater(inflation, own > 0 ? variance * own : infinity<double>());
      }
      record[kCoordinates + i] = x_[i];
      record[kCoordinates + size() + i] = variance;
    }
    record[kInflation] = inflation;
  }

  [[nodiscard]] SWARMFIT_MATH int size() const { return model_.size(); }
  [[nodiscard]] SWARMFIT_MATH double negligible() const {
    constexpr double kTolerance = 1e-10;
    // Gains shrink from step to step, so a small part of the way will not be followed by the rest.
    constexpr double kLeastShareOfWay = 0.05;
    const double way = cost_ > cost_to_beat_ ? cost_ - cost_to_beat_ : 0;
    return kTolerance * magnitude(cost_) + rounding_noise(cost_, rounding_cost_) +
           kLeastShareOfWay * way;
  }

  // A step along a curved valley mostly fails because the linear parameters no longer suit the
  // others. So a trial that fails gets a second chance with those solved for, and the first point
  // always does.
  SWARMFIT_MATH double cost(double* x) {
    for (bool repeated = false;; repeated = true) {
      const double cost = model_.normal(x, latest_);
      if (repeated || (started_ && (cost < cost_ || left_ <= 1)) ||
          !solve_linear(x, started_ ? cost_ - cost : 0)) {
        return cost;
      }
      left_ -= started_ ? 1 : 0;
    }
  }

  SWARMFIT_MATH double accept(const double* /*x*/, double cost) {
    started_ = true;
    return cost_ = cost;
  }

  SWARMFIT_MATH void linearize(const double* /*x*/, double* normal) const {  // NOLINT(*-non-const*)
    for (int i = 0; i <= size(); ++i) {
      for (int j = 0; j <= i; ++j) normal[i * (size() + 1) + j] = latest_[i * (size() + 1) + j];
    }
  }

 private:
  // Solves for the linear parameters, and moves x if the change in the cost is below `needed`.
  SWARMFIT_MATH bool solve_linear(double* x, double needed) const {
    const int first = model_.searched();
    const int count = size() - first;
    const auto matrix = [&](int i, int j) -> double& { return linear_[i * count + j]; };
    for (int i = 0; i <= count; ++i) {
      for (int j = 0; j <= i && j < count; ++j) {
        matrix(i, j) = latest_[(first + i) * (size() + 1) + first + j] * (i == count ? -1 : 1);
      }
    }
    // Just enough on the diagonal for a singular matrix not to divide by zero.
    constexpr double kRidge = 1e-14;
    constexpr double kLeast = 1e-300;
    const auto within = [&](int j, double change) {
      return clamp(change, lower_[first + j] - x[first + j], upper_[first + j] - x[first + j]);
    };
    if (count == 0 || !(solve_linear_part(count, matrix, within, 0.0, kRidge, kLeast) < needed)) {
      return false;
    }
    for (int i = first; i < size(); ++i) {
      x[i] = clamp(x[i] + matrix(count, i - first), lower_[i], upper_[i]);
    }
    return true;
  }

  const Model& model_;
  double* x_;
  double* lower_;
  double* upper_;
  double* latest_;  // the normal equations at the point last costed
  double* linear_;
  bool started_ = false;
  double cost_ = 0;
  double rounding_cost_ = 0;
  double cost_to_beat_ = 0;
  int left_ = 0;
};

}  // namespace swarmfit::fit
