// What a quasi-Newton method has learnt of the second derivatives, by the BFGS formula.
#pragma once

#include <deque>
#include <utility>

#include "methods/thrifty/quadratic_program.hpp"

namespace swarmfit::inline methods {

class Curvature {
 public:
  Curvature() = default;
  // It starts as `scale` times the identity. In many dimensions it keeps only the latest steps
  // (Nocedal, 1980), and its own steps then heed no constraint.
  Curvature(Index dimensions, bool has_constraints, double scale);

  [[nodiscard]] double diagonal(Index i) const { return is_dense() ? matrix_(i, i) : scale_; }
  // Empty in many dimensions.
  [[nodiscard]] const MatrixXd& matrix() const { return matrix_; }

  // The step s has changed the gradient by y.
  void update(const VectorXd& s, VectorXd y);
  // See QuadraticProgram. Where the constraints contradict each other, it only nears them.
  [[nodiscard]] QuadraticStep step(const VectorXd& g, const MatrixXd& a, const VectorXd& c,
                                   const VectorXd& lower, const VectorXd& upper) const;

  void serialize(auto& archive) { archive(scale_, matrix_, pairs_, updates_); }

 private:
  [[nodiscard]] bool is_dense() const { return matrix_.size() > 0; }
  [[nodiscard]] VectorXd inverse_times(VectorXd v) const;

  double scale_ = 0;
  MatrixXd matrix_;
  std::deque<std::pair<VectorXd, VectorXd>> pairs_;
  int updates_ = 0;
};

}  // namespace swarmfit::inline methods
