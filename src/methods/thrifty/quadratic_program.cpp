// With B = LL' and z = L'd, the program asks for the nearest point of a polytope. Its dual is
// solved by the active-set method for nonnegative least squares (Lawson and Hanson, 1974).
#include "methods/thrifty/quadratic_program.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace swarmfit::inline methods {
namespace {

// It keeps the dual solvable where active constraints depend on each other.
constexpr double kDualRidge = 1e-13;

// The half-space normal'z <= limit. The normal has the length 1.
struct Face {
  Index number;
  VectorXd normal;
  double limit;
  double scale;  // of the normal as it was given
  double multiplier = 0;
};

// A face's normal and limit for d. The constraints come first, then the upper bounds and the lower.
std::pair<VectorXd, double> plane_of(const QuadraticProgram& program, Index number) {
  const Index m = program.c.size();
  const Index n = program.g.size();
  if (number < m) return {program.a.col(number), -program.c[number]};
  const Index i = (number - m) % n;
  if (number < m + n) return {VectorXd::Unit(n, i), program.upper[i]};
  return {-VectorXd::Unit(n, i), -program.lower[i]};
}

Face face_of(const QuadraticProgram& program, Index number) {
  auto [normal, limit] = plane_of(program, number);
  program.b.matrixL().solveInPlace(normal);
  const double scale = normal.norm();
  return {number, normal / scale, limit / scale, scale};
}

// Where B is ill-conditioned, rounding leaves d beside the active faces. This is the shortest way
// back to them.
void land_on(const std::vector<Face>& active, const QuadraticProgram& program, VectorXd& d) {
  const Index size = std::ssize(active);
  MatrixXd normals(size, d.size());
  VectorXd misses(size);
  for (Index i = 0; i < size; ++i) {
    const auto [normal, limit] = plane_of(program, active[i].number);
    normals.row(i) = normal / normal.norm();
    misses[i] = (limit - normal.dot(d)) / normal.norm();
  }
  MatrixXd gram = kDualRidge * MatrixXd::Identity(size, size);
  gram.selfadjointView<Eigen::Lower>().rankUpdate(normals);
  d += normals.transpose() * gram.llt().solve(misses);
}

// How far d lies beyond each face.
VectorXd excesses(const QuadraticProgram& program, const VectorXd& d) {
  const Index m = program.c.size();
  VectorXd all(m + 2 * d.size());
  for (Index j = 0; j < m; ++j) {
    const double slope = program.a.col(j).norm();
    all[j] = slope > 0 ? (program.c[j] + program.a.col(j).dot(d)) / slope : 0;
  }
  all.tail(2 * d.size()) << d - program.upper, program.lower - d;
  return all;
}

// Moves the multipliers to where all active faces hold exactly, and drops those that reach 0 first.
void settle(std::vector<Face>& active, const VectorXd& free_minimum) {
  while (!active.empty()) {
    const Index size = std::ssize(active);
    MatrixXd gram = kDualRidge * MatrixXd::Identity(size, size);
    VectorXd aim(size);
    for (Index i = 0; i < size; ++i) {
      aim[i] = active[i].normal.dot(free_minimum) - active[i].limit;
      for (Index j = 0; j <= i; ++j) gram(i, j) += active[i].normal.dot(active[j].normal);
    }
    gram.llt().solveInPlace(aim);
    double share = 1;
    Index blocking = size;
    for (Index i = 0; i < size; ++i) {
      const double reach = active[i].multiplier / (active[i].multiplier - aim[i]);
      if (aim[i] >= 0 || reach > share) continue;
      share = reach;
      blocking = i;
    }
    for (Index i = 0; i < size; ++i) {
      active[i].multiplier = std::lerp(active[i].multiplier, aim[i], share);
    }
    if (blocking == size) return;
    active.erase(active.begin() + blocking);
  }
}

}  // namespace

std::optional<QuadraticStep> solve(const QuadraticProgram& program) {
  constexpr double kNegligible = 1e-12;
  constexpr double kContradiction = 1e-4;
  const VectorXd free_minimum = -program.b.matrixL().solve(program.g);
  const VectorXd free_step = program.b.matrixU().solve(free_minimum);
  VectorXd d = free_step;
  std::vector<Face> active;
  for (Index turn = 0; turn < 3 * (d.size() + 1); ++turn) {
    VectorXd excess = excesses(program, d);
    for (const Face& face : active) excess[face.number] = 0;
    Index worst = 0;
    if (!(excess.maxCoeff(&worst) > kNegligible * std::min(free_step.norm(), 1.0))) break;
    active.push_back(face_of(program, worst));
    settle(active, free_minimum);
    d = free_minimum;
    for (const Face& face : active) d -= face.multiplier * face.normal;
    program.b.matrixU().solveInPlace(d);
  }
  if (!active.empty()) land_on(active, program, d);
  if (!d.allFinite()) return std::nullopt;
  if (program.c.size() > 0 &&
      excesses(program, d).maxCoeff() > kContradiction * d.norm() + kNegligible) {
    return std::nullopt;
  }
  QuadraticStep step{d.cwiseMax(program.lower).cwiseMin(program.upper),
                     VectorXd::Zero(program.c.size())};
  for (const Face& face : active) {
    if (face.number < program.c.size())
      step.multipliers[face.number] = face.multiplier / face.scale;
  }
  return step;
}

}  // namespace swarmfit::inline methods
