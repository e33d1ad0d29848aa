#include "methods/thrifty/curvature.hpp"

#include <vector>

namespace swarmfit::inline methods {
namespace {

constexpr Index kMostDenseDimensions = 100;
constexpr Index kMostDenseWithConstraints = 300;
constexpr std::size_t kMostPairs = 20;
// The first step mostly feels the steepest curvature.
constexpr double kFirstShare = 0.3;
constexpr double kMostShrinking = 0.2;
// With constraints, the least curvature is these shares of the slope and of the largest one.
constexpr double kLeastOfSlope = 1e-4;
constexpr double kLeastOfLargest = 1e-8;

}  // namespace

Curvature::Curvature(Index dimensions, bool has_constraints, double scale) : scale_(scale) {
  if (dimensions > (has_constraints ? kMostDenseWithConstraints : kMostDenseDimensions)) return;
  matrix_ = scale * MatrixXd::Identity(dimensions, dimensions);
}

void Curvature::update(const VectorXd& s, VectorXd y) {
  if (!y.allFinite()) return;
  if (!is_dense()) {
    if (!(s.dot(y) > 0)) return;
    scale_ = y.squaredNorm() / s.dot(y);
    pairs_.emplace_back(s, std::move(y));
    if (pairs_.size() > kMostPairs) pairs_.pop_front();
    return;
  }
  // A curvature that is too low costs a few calls in a line search, and one that is too high costs
  // many gradients. So the matrix shrinks whenever a step finds less than it expected (Al-Baali,
  // 1998).
  const double found = s.dot(y) / s.dot(matrix_ * s);
  if (updates_++ == 0 && found > 0) {
    matrix_ *= kFirstShare * found;
  } else if (found > 0 && found < 1) {
    matrix_ *= std::max(found, kMostShrinking);
  }
  // Powell's damping (1978) keeps it positive definite.
  constexpr double kLeastShare = 0.2;
  const VectorXd expected = matrix_ * s;
  const double along = s.dot(expected);
  if (!(along > 0)) return;
  if (s.dot(y) < kLeastShare * along) {
    y += (kLeastShare * along - s.dot(y)) / (along - s.dot(y)) * (expected - y);
  }
  matrix_ += y * (y / s.dot(y)).transpose() - expected * (expected / along).transpose();
}

VectorXd Curvature::inverse_times(VectorXd v) const {
  std::vector<double> weights(pairs_.size());
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    const auto& [s, y] = pairs_[k];
    weights[k] = s.dot(v) / s.dot(y);
    v -= weights[k] * y;
  }
  v /= scale_;
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    const auto& [s, y] = pairs_[k];
    v += (weights[k] - y.dot(v) / s.dot(y)) * s;
  }
  return v;
}

QuadraticStep Curvature::step(const VectorXd& g, const MatrixXd& a, const VectorXd& c,
                              const VectorXd& lower, const VectorXd& upper) const {
  QuadraticStep none{VectorXd::Zero(g.size()), VectorXd::Zero(c.size())};
  if (!is_dense()) {
    const auto is_held =
        (g.array() > 0 && lower.array() == 0) || (g.array() < 0 && upper.array() == 0);
    none.d = is_held.select(0, -inverse_times(is_held.select(0, g)));
    return none;
  }
  // Constraints can hold a step that has next to no curvature, but the program then loses its
  // digits.
  MatrixXd damped = matrix_;
  if (c.size() > 0)
    damped.diagonal().array() +=
        kLeastOfSlope * g.norm() + kLeastOfLargest * matrix_.diagonal().maxCoeff();
  const Eigen::LLT<MatrixXd> factor(damped);
  if (factor.info() != Eigen::Success) return none;
  for (const double share : {1.0, 0.5, 0.1, 0.01, 0.0}) {
    if (auto step = solve({factor, g, a, c.cwiseMin(share * c), lower, upper})) return *step;
  }
  return none;
}

}  // namespace swarmfit::inline methods
