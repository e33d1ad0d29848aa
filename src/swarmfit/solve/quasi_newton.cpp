#include "swarmfit/solve/quasi_newton.hpp"

#include <Eigen/Core>
#include <cmath>
#include <deque>
#include <ranges>

namespace swarmfit {
namespace {

using Vector = Eigen::VectorXd;

constexpr std::size_t kMemory = 10;
constexpr double kSufficientDecrease = 1e-4;

struct Point {
  Vector x;
  Vector gradient;
  double cost = 0;
};

struct Change {
  Vector step;
  Vector turn;  // of the gradient
  double weight = 0;
};

// The two-loop recursion (Nocedal, 1980).
Vector descent(Vector gradient, std::deque<Change>& history) {
  if (history.empty()) return -gradient / std::max(gradient.norm(), 1.0);
  for (Change& change : history | std::views::reverse) {
    change.weight = change.step.dot(gradient) / change.step.dot(change.turn);
    gradient -= change.weight * change.turn;
  }
  gradient *= history.back().step.dot(history.back().turn) / history.back().turn.squaredNorm();
  for (const Change& change : history) {
    gradient +=
        (change.weight - change.turn.dot(gradient) / change.step.dot(change.turn)) * change.step;
  }
  return -gradient;
}

}  // namespace

int quasi_newton(const SmoothProblem& problem, std::vector<double>& x, int evaluations) {
  if (evaluations < 2) return 0;
  const auto size = static_cast<Eigen::Index>(x.size());
  const Eigen::Map<const Vector> lower(problem.lower.data(), size);
  const Eigen::Map<const Vector> upper(problem.upper.data(), size);
  int used = 0;
  const auto visit = [&](const Vector& where) {
    Point point{where.cwiseMax(lower).cwiseMin(upper), Vector(size)};
    point.cost = problem.evaluate({point.x.data(), x.size()}, {point.gradient.data(), x.size()});
    ++used;
    return point;
  };

  Point now = visit(Eigen::Map<Vector>(x.data(), size));
  std::deque<Change> history;
  double length = 1;
  while (used < evaluations && !problem.give_up()) {
    // A parameter that presses against its bound stays there for this step.
    const auto held = (now.gradient.array() > 0 && now.x.array() <= lower.array()) ||
                      (now.gradient.array() < 0 && now.x.array() >= upper.array());
    const Vector direction = held.select(0, descent(held.select(0, now.gradient), history));
    const double promise = -length * now.gradient.dot(direction);
    if (!(promise > 1e-16 * std::abs(now.cost) + 1e-60)) {
      if (history.empty()) break;
      history.clear();
      length = 1;
      continue;
    }
    Point next = visit(now.x + length * direction);
    Change change{next.x - now.x, held.select(0, next.gradient - now.gradient)};
    if (!(next.cost <
          now.cost + kSufficientDecrease * std::min(now.gradient.dot(change.step), 0.0))) {
      length /= 4;
      continue;
    }
    if (change.step.dot(change.turn) > 1e-10 * change.step.norm() * change.turn.norm()) {
      if (history.size() == kMemory) history.pop_front();
      history.push_back(std::move(change));
    } else {
      history.clear();
    }
    now = std::move(next);
    length = 1;
  }
  Eigen::Map<Vector>(x.data(), size) = now.x;
  return used;
}

}  // namespace swarmfit
