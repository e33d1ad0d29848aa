#include "apps/minimize/quasi_newton.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>

namespace swarmfit::minimization {
namespace {

using Vector = std::vector<double>;

constexpr double kSufficientDecrease = 1e-4;
constexpr double kFirstStep = 0.01;

double dot(const Vector& a, const Vector& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(Vector& sum, double factor, const Vector& term) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

// Steps and gradients are in units of the ranges.
class Descent {
 public:
  Descent(const SmoothProblem& problem, Vector& x)
      : problem_(problem),
        x_(x),
        memory_(x.size() <= 200 ? 30 : 10),
        cost_(problem.evaluate(x)),
        gradient_(gradient_at(x)),
        trial_(x.size()) {}

  int run(int evaluations) {
    int used = 1;
    while (used < evaluations && !problem_.give_up()) {
      const bool was_plain = history_.empty();
      if (search_line(direction(), evaluations, used)) continue;
      if (was_plain) break;
      history_.clear();
    }
    return used;
  }

 private:
  struct Change {
    Vector step;
    Vector turn;  // of the gradient
    double curvature = 0;
    double weight = 0;
  };

  [[nodiscard]] Vector gradient_at(const Vector& x) const {
    Vector gradient(x.size());
    problem_.differentiate(x, gradient);
    // An infinite slope, as a root has at 0, still tells which way is down.
    for (std::size_t i = 0; i < x.size(); ++i) {
      gradient[i] = std::clamp(gradient[i], -1e100, 1e100) * problem_.ranges[i];
      if (std::isnan(gradient[i])) gradient[i] = 0;
    }
    return gradient;
  }

  // A coordinate that presses against its bound stays there for this step.
  void hold(Vector& vector) const {
    for (std::size_t i = 0; i < x_.size(); ++i) {
      const bool held = gradient_[i] > 0 ? x_[i] <= problem_.lower[i]
                                         : gradient_[i] < 0 && x_[i] >= problem_.upper[i];
      if (held) vector[i] = 0;
    }
  }

  // The two-loop recursion (Nocedal, 1980).
  Vector direction() {
    Vector way = gradient_;
    hold(way);
    for (Change& change : history_ | std::views::reverse) {
      change.weight = dot(change.step, way) / change.curvature;
      add_multiple(way, -change.weight, change.turn);
    }
    const double length = history_.empty() ? plain_step_ / std::sqrt(dot(way, way))
                                           : history_.back().curvature /
                                                 dot(history_.back().turn, history_.back().turn);
    for (double& part : way) part *= length;
    for (const Change& change : history_) {
      add_multiple(way, change.weight - dot(change.turn, way) / change.curvature, change.step);
    }
    hold(way);
    return way;
  }

  // Goes against `way`, and backs up until the cost has fallen enough. False if it never does.
  bool search_line(const Vector& way, int evaluations, int& used) {
    Vector step(x_.size());
    const double slope = dot(gradient_, way);
    for (double length = 1; used < evaluations && std::isfinite(slope) &&
                            length * slope > 1e-16 * std::abs(cost_) + 1e-60;) {
      for (std::size_t i = 0; i < x_.size(); ++i) {
        const double range = problem_.ranges[i];
        trial_[i] =
            std::clamp(x_[i] - length * way[i] * range, problem_.lower[i], problem_.upper[i]);
        step[i] = range > 0 ? (trial_[i] - x_[i]) / range : 0;
      }
      if (trial_ == x_) return false;
      const double cost = problem_.evaluate(trial_);
      ++used;
      if (std::isfinite(cost) &&
          cost < cost_ + kSufficientDecrease * std::min(dot(gradient_, step), 0.0)) {
        accept(std::move(step), cost);
        return true;
      }
      // To the bottom of the parabola through what is known.
      const double share = length * slope / (2 * (cost - cost_ + length * slope));
      length *= share > 0.01 ? std::min(share, 0.5) : 0.1;
    }
    return false;
  }

  void accept(Vector step, double cost) {
    Vector gradient = gradient_at(trial_);
    Change change{std::move(step), gradient};
    add_multiple(change.turn, -1, gradient_);
    hold(change.turn);
    change.curvature = dot(change.step, change.turn);
    const double length = std::sqrt(dot(change.step, change.step));
    plain_step_ = 4 * length;
    if (change.curvature > 1e-10 * length * std::sqrt(dot(change.turn, change.turn))) {
      if (history_.size() == memory_) history_.pop_front();
      history_.push_back(std::move(change));
    } else {
      history_.clear();
    }
    x_ = trial_;
    cost_ = cost;
    gradient_ = std::move(gradient);
  }

  const SmoothProblem& problem_;
  Vector& x_;
  std::size_t memory_;
  double cost_;
  Vector gradient_;
  Vector trial_;
  std::deque<Change> history_;
  double plain_step_ = kFirstStep;  // the length of a step down the gradient
};

}  // namespace

int quasi_newton(const SmoothProblem& problem, std::vector<double>& x, int evaluations) {
  return evaluations < 2 ? 0 : Descent(problem, x).run(evaluations);
}

}  // namespace swarmfit::minimization
