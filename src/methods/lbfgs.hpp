// Limited-memory BFGS (Nocedal, 1980) inside a box, with a projected backtracking line search.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "methods/portable_bytes.hpp"

namespace swarmfit::inline methods {

class Lbfgs {
 public:
  // What it needs to be told of the point that it asks for. A gradient always follows the cost.
  enum class Need : std::uint8_t { cost, gradient, nothing };

  Lbfgs() = default;
  // `units` has the natural size of each coordinate, or 0 for one that must stay. It asks for at
  // most `evaluations` costs, and for none if those are too few for a step.
  Lbfgs(std::vector<Range> box, std::vector<double> units, std::vector<double> x, int evaluations);

  [[nodiscard]] Need need() const { return need_; }
  [[nodiscard]] const std::vector<double>& ask() const { return trial_; }
  void tell_cost(double cost);
  void tell_gradient(std::vector<double> gradient);

  // The last point that the line search accepted.
  [[nodiscard]] const std::vector<double>& x() const { return x_; }
  [[nodiscard]] int evaluations() const { return evaluations_; }

  void serialize(auto& archive) {
    archive(box_, units_, limit_, evaluations_, need_, x_, cost_, gradient_, history_,
            steepest_length_, direction_, slope_, alpha_, trial_, trial_cost_, step_);
  }

 private:
  using Vector = std::vector<double>;

  // A step s, the change y that it made to the gradient, and their inner product.
  struct Pair {
    Vector s;
    Vector y;
    double curvature = 0;

    void serialize(auto& archive) { archive(s, y, curvature); }
  };

  void hold_active(Vector& vector) const;
  void find_direction();
  void begin_line_search();
  bool place_trial();
  void remember(const Vector& gradient);

  std::vector<Range> box_;
  Vector units_;  // steps and gradients are in these
  int limit_ = 0;
  int evaluations_ = 0;
  Need need_ = Need::nothing;

  Vector x_;
  double cost_ = 0;
  Vector gradient_;
  std::deque<Pair> history_;
  double steepest_length_ = 0;  // of a step down the gradient, when there is no history

  Vector direction_;  // the line search goes against it
  double slope_ = 0;
  double alpha_ = 0;
  Vector trial_;
  double trial_cost_ = 0;
  Vector step_;
};

}  // namespace swarmfit::inline methods
