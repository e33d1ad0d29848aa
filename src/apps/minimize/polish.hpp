// The local refinement of one point by L-BFGS. A formula gives it exact gradients, and its
// constraints enter through the augmented Lagrangian. A black box is asked for finite differences.
// Discrete coordinates stay as they are, and a periodic one may end outside its axis.
#pragma once

#include <span>
#include <vector>

#include "apps/minimize/lagrangian.hpp"
#include "methods/lbfgs.hpp"

namespace swarmfit::minimization {

class Polish {
 public:
  // No call of `step` counts more evaluations.
  static constexpr int kLongestStep = 16;

  Polish() = default;
  // A black box's start must have its cost. That polish gives up if it settles clearly above the
  // cost of the `rival`.
  Polish(const Objective& objective, Solution start, int evaluations, double rival);

  [[nodiscard]] bool is_done() const { return is_done_; }
  [[nodiscard]] int evaluations() const { return evaluations_; }
  [[nodiscard]] int evaluations_left() const { return limit_ - evaluations_; }
  // It is never worse than the start.
  [[nodiscard]] Solution best(const Objective& objective) const;

  // For a formula: one trial point, or the turn from one descent to the next.
  void step(const Objective& objective);

  // For a black box. The points follow each other.
  void ask(std::vector<double>& points) const;
  void tell(std::span<const double> costs);

  void serialize(auto& archive) {
    archive(best_, limit_, evaluations_, is_done_, box_, lbfgs_, lagrangian_, passes_, is_in_pass_,
            may_repeat_, rival_, misses_, slow_steps_, differences_);
  }

 private:
  void set_box(const Objective& objective, bool is_near_the_end);
  void begin_pass(const Objective& objective);
  void end_pass(const Objective& objective);

  [[nodiscard]] double nudged(std::size_t d) const;
  void judge_black_box();

  Solution best_;
  int limit_ = 0;
  int evaluations_ = 0;
  bool is_done_ = false;
  LocalBox box_;
  Lbfgs lbfgs_;

  AugmentedLagrangian lagrangian_;
  int passes_ = 0;
  bool is_in_pass_ = false;
  bool may_repeat_ = false;

  double rival_ = 0;
  int misses_ = 0;
  int slow_steps_ = 0;
  std::vector<double> differences_;  // the costs so far at x, and then beside x on each axis
};

}  // namespace swarmfit::minimization
