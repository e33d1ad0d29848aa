// The search of a fit whose model is differential equations. It starts at a random point, so it is
// Levenberg-Marquardt in a trust region (Moré, 1978): Marquardt's own scaling would send every
// parameter that has no effect yet to a bound.
//
//   model.solve(x, grade)      integrates the equations, and keeps their solution
//   model.misfit(x, matrix)    returns the cost with that solution, and writes [J r]' [J r]
//   model.is_likelihood()      whether differences of costs count, and not their ratios
//   model.is_late()            whether the job's time is up
//
// Noise and scale parameters do not move the states, so they can be fitted without integrating.
#pragma once

#include "portable/methods/integrator.hpp"
#include "portable/methods/levenberg_marquardt.hpp"

namespace swarmfit::fit {

template <class Model, class Equations, class Bounds>
class TrustRegion {
 public:
  // The equations keep x within `lower` and `upper`. Both matrices have the size of theirs.
  struct Memory {
    double* x;
    double* lower;
    double* upper;
    double* latest;
    double* scratch;
  };

  SWARMFIT_MATH TrustRegion(const Model& model, Equations& equations, const Bounds* bounds,
                            Memory memory)
      : model_(model), equations_(equations), bounds_(bounds), at_(memory) {}

  // It takes rough solutions as far as they go, and better ones while it may beat the rival.
  // Returns the cost, and counts off the evaluations.
  SWARMFIT_MATH double run(double rival, int& left) {
    for (int k = left > 0 ? 0 : 2;; ++k) {
      const auto grade = static_cast<ode::Grade>(k);
      model_.solve(at_.x, grade);
      cost_ = model_.misfit(at_.x, at_.latest);
      take_latest();
      if (!(cost_ < infinity<double>())) return infinity<double>();
      const Stage stage = stage_of(grade);
      descend(grade, stage, rival, left);
      if (grade == ode::Grade::exact || cost_ > rival + stage.margin * scale()) return cost_;
    }
  }

 private:
  // Gains and margins are shares of the cost's scale.
  struct Stage {
    int most_steps;
    double negligible_gain;
    double margin;  // it goes on to the next stage unless the rival is ahead by this
    double first_radius;
  };

  SWARMFIT_MATH static Stage stage_of(ode::Grade grade) {
    if (grade == ode::Grade::rough) return {1 << 20, 1e-4, 0.02, 2};
    return grade == ode::Grade::fine ? Stage{48, 1e-5, 1e-7, 0.1} : Stage{3, 1e-9, 0, 0.1};
  }

  [[nodiscard]] SWARMFIT_MATH double scale() const { return model_.is_likelihood() ? 100 : cost_; }

  struct Region {
    double radius;
    double damping = 0;
  };

  [[nodiscard]] SWARMFIT_MATH int size() const { return model_.size(); }
  [[nodiscard]] SWARMFIT_MATH double& entry(int i, int j) const {
    return equations_.matrix()[i * (size() + 1) + j];
  }
  SWARMFIT_MATH void take_latest() const {
    for (int i = 0; i <= size(); ++i) {
      for (int j = 0; j <= i; ++j) entry(i, j) = at_.latest[i * (size() + 1) + j];
    }
  }

  // A step of 1 changes a parameter by about its own size.
  [[nodiscard]] SWARMFIT_MATH double unit(int i) const {
    const Bounds& own = bounds_[i];
    return is_number(own.anchor) ? magnitude(at_.x[i] - own.anchor) + own.width() / 100
                                 : own.width() / 20;
  }

  SWARMFIT_MATH void descend(ode::Grade grade, Stage stage, double rival, int& left) {
    // After so many steps it ends, unless they have gained this share of its lag.
    constexpr int kStepsInAStretch = 8;
    constexpr double kLeastShareOfLag = 0.02;
    constexpr int kFirstHeldSteps = 40;
    constexpr int kLaterHeldSteps = 4;
    constexpr double kSmallestRadius = 1e-7;
    const bool is_rough = grade == ode::Grade::rough;
    const auto negligible = [&] { return stage.negligible_gain * scale(); };
    Region region{stage.first_radius};
    Region held_region = region;
    int held_steps = is_rough ? kFirstHeldSteps : 0;
    double before = cost_;
    for (int steps = 1; left > 0 && steps <= stage.most_steps && region.radius > kSmallestRadius;) {
      const bool is_held = held_steps > 0;
      hold_states(is_held);
      Region& own = is_held ? held_region : region;
      const double length = propose(own);
      const double promise = promised_gain();
      const bool is_worthwhile = promise > negligible() / kStepsInAStretch;
      if (is_held) held_steps = is_worthwhile ? held_steps - 1 : 0;
      if (!is_worthwhile) {
        // A step that a bound has bent may promise a loss, and a shorter one a gain.
        if (!is_held && !(promise < 0)) break;
        own.radius = is_held ? 1 : length / 4;
        continue;
      }
      if (!is_held) model_.solve(equations_.trial(), grade);
      const bool has_gained = try_trial(promise, length, own);
      if (is_held) continue;
      left = model_.is_late() ? 0 : left - 1;
      if (has_gained && is_rough && steps % 2 == 0) held_steps = kLaterHeldSteps;
      if (steps++ % kStepsInAStretch != 0) continue;
      if (before - cost_ < negligible() + kLeastShareOfLag * greater(cost_ - rival, 0.0)) break;
      before = cost_;
    }
    hold_states(false);
  }

  SWARMFIT_MATH void hold_states(bool holds) const {
    for (int i = 0; i < size(); ++i) {
      const bool is_held = bounds_[i].discrete || (holds && bounds_[i].moves_states);
      at_.lower[i] = is_held ? at_.x[i] : bounds_[i].lower;
      at_.upper[i] = is_held ? at_.x[i] : bounds_[i].upper;
    }
  }

  // Sets the trial point within the region, and returns the length of the step.
  SWARMFIT_MATH double propose(Region& region) const {
    double* const diagonal = at_.scratch;
    double slope = 0;
    for (int i = 0; i < size(); ++i) {
      diagonal[i] = entry(i, i);
      equations_.trial()[i] = at_.x[i];
      if (at_.lower[i] < at_.upper[i]) slope += square(entry(size(), i) * unit(i));
    }
    // With this damping no step can leave the region.
    const double most = square_root(slope) / region.radius;
    double length = 0;
    region.damping = clamp(region.damping / 16, 1e-12 * most, most);
    while (most > 0 && most < infinity<double>()) {
      for (int i = 0; i < size(); ++i) entry(i, i) = diagonal[i] + region.damping / square(unit(i));
      double least = QuickDamping::kLeast;
      equations_.propose(at_.x, least, [] { return 0.0; });
      double sum = 0;
      for (int i = 0; i < size(); ++i) sum += square((equations_.trial()[i] - at_.x[i]) / unit(i));
      length = square_root(sum);
      if (!(length > region.radius && region.damping < most)) break;
      region.damping = lesser(region.damping * greater(length / region.radius, 3.0), most);
    }
    for (int i = 0; i < size(); ++i) entry(i, i) = diagonal[i];
    return length;
  }

  [[nodiscard]] SWARMFIT_MATH double promised_gain() const {
    const auto step = [&](int i) { return equations_.trial()[i] - at_.x[i]; };
    double change = 0;
    for (int i = 0; i < size(); ++i) {
      double sum = entry(size(), i) + entry(i, i) * step(i) / 2;
      for (int j = 0; j < i; ++j) sum += entry(i, j) * step(j);
      change += 2 * step(i) * sum;
    }
    return -change;
  }

  SWARMFIT_MATH bool try_trial(double promise, double length, Region& region) {
    const double cost = model_.misfit(equations_.trial(), at_.latest);
    const double gain = cost_ - cost;
    if (gain > 0.4 * promise) region.radius = greater(region.radius, 2 * length);
    if (!(gain > 0.1 * promise)) region.radius = length / 3;
    if (!(gain > 0) || gain == infinity<double>()) return false;
    for (int i = 0; i < size(); ++i) at_.x[i] = equations_.trial()[i];
    cost_ = cost;
    take_latest();
    return true;
  }

  const Model& model_;
  Equations& equations_;
  const Bounds* bounds_;
  Memory at_;
  double cost_ = 0;
};

}  // namespace swarmfit::fit
