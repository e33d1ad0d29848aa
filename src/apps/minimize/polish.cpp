// Constraints enter through an augmented Lagrangian (Hestenes, Powell, Rockafellar): quasi-Newton
// runs on the cost plus penalties, whose centres move until the constraints hold.
#include "apps/minimize/polish.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "apps/minimize/quasi_newton.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::minimization {
namespace {

class Lagrangian {
 public:
  // A coordinate's unit is its range, or with `is_local` its own size.
  Lagrangian(const Landscape& landscape, const std::vector<double>& x, bool is_local,
             int evaluations, const std::function<bool()>& give_up)
      : landscape_(landscape),
        count_(landscape.constraints.size()),
        left_(evaluations),
        values_(count_),
        scales_(1 + count_, 1),
        multipliers_(count_),
        forces_(count_),
        weights_(1 + count_) {
    for (std::size_t d = 0; d < x.size(); ++d) {
      const Axis& axis = landscape.axes[d];
      const double range = axis.discrete ? 0 : axis.upper - axis.lower;
      problem_.ranges.push_back(is_local ? std::clamp(std::abs(x[d]), 1e-6 * range, range) : range);
      problem_.lower.push_back(axis.discrete ? x[d] : axis.lower - (axis.periodic ? range : 0));
      problem_.upper.push_back(axis.discrete ? x[d] : axis.upper + (axis.periodic ? range : 0));
    }
    problem_.give_up = give_up;
    problem_.evaluate = [this](std::span<const double> at) { return merit(at); };
    problem_.differentiate = [this](std::span<const double> at, std::span<double> gradient) {
      landscape_.differentiate(at, weights_, gradient);
    };
  }

  Lagrangian(const Lagrangian&) = delete;
  Lagrangian& operator=(const Lagrangian&) = delete;
  ~Lagrangian() = default;

  [[nodiscard]] int left() const { return left_; }

  void minimize(std::vector<double>& x) {
    if (count_ == 0) {
      descend(x, left_);
      return;
    }
    if (left_ < 3 * kProbes) return;
    const int reserve = left_ / 10;
    measure_scales(x);
    if (restore(x, reserve)) measure_scales(x);

    auto last_miss = infinity<double>();
    for (int round = 0; round < kRounds && left_ > reserve + 2; ++round) {
      std::vector<double> moved = x;
      descend(moved, std::max((left_ - reserve) / 4, 2));
      const double miss = miss_at(moved);
      // A soft penalty can let the cost drag x to where the constraints no longer pull it back.
      const bool has_strayed = miss > kFarthestMiss && stiffness_ < kMostStiffness;
      if (has_strayed || miss > last_miss / 4)
        stiffness_ = std::min(stiffness_ * 10, kMostStiffness);
      if (has_strayed) continue;
      x = std::move(moved);
      multipliers_ = forces_;
      if (miss < 1e-10) break;
      last_miss = miss;
    }
    prices_ = std::exchange(multipliers_, std::vector<double>(count_));
    restore(x, left_);
  }

  // What a point has gained by breaking constraints within their tolerance, at most.
  [[nodiscard]] double unfair_gain(const std::vector<double>& x) {
    if (prices_.empty()) return 0;
    std::ignore = landscape_.evaluate(x, values_);
    double gain = 0;
    for (std::size_t i = 0; i < count_; ++i) gain += std::max(prices_[i] * scaled(i), 0.0);
    return 2 * gain * scales_[0];
  }

 private:
  static constexpr int kRounds = 30;
  static constexpr int kProbes = 8;
  static constexpr double kFarthestMiss = 0.05;
  static constexpr double kMostStiffness = 1e9;

  [[nodiscard]] double scaled(std::size_t i) const { return values_[i] / scales_[1 + i]; }

  // The multiplier that a constraint's value asks for.
  [[nodiscard]] double force(std::size_t i) const {
    const double pull = multipliers_[i] + stiffness_ * scaled(i);
    return landscape_.constraints[i].is_equality || !(pull < 0) ? pull : 0;
  }

  double merit(std::span<const double> x) {
    weights_[0] = cost_weight_ / scales_[0];
    double sum = weights_[0] * landscape_.evaluate(x, values_);
    for (std::size_t i = 0; i < count_; ++i) {
      weights_[1 + i] = force(i) / scales_[1 + i];
      sum += square(force(i)) / (2 * stiffness_);
    }
    return sum;
  }

  void descend(std::vector<double>& x, int evaluations) {
    left_ -= quasi_newton(problem_, x, evaluations);
  }

  // Lowers the violation alone, whose last digits the cost's rounding would hide. Whether x moved.
  bool restore(std::vector<double>& x, int evaluations) {
    const std::vector<double> before = x;
    cost_weight_ = 0;
    descend(x, evaluations);
    cost_weight_ = 1;
    return x != before;
  }

  // How far x is from meeting the constraints, and from touching those that pull on it.
  double miss_at(const std::vector<double>& x) {
    std::ignore = landscape_.evaluate(x, values_);
    --left_;
    double miss = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      forces_[i] = force(i);
      miss = std::max(miss, std::abs(forces_[i] - multipliers_[i]) / stiffness_);
    }
    return miss;
  }

  // How fast the cost and each constraint change near x, from a few random steps. Bounds can be far
  // wider than anything that matters, so x itself also limits those.
  void measure_scales(const std::vector<double>& x) {
    constexpr double kStep = 1e-3;
    std::vector<double> here(1 + count_);
    std::vector<double> there(1 + count_);
    std::vector<double> sums(1 + count_);
    here[0] = landscape_.evaluate(x, std::span(here).subspan(1));
    std::vector<double> near(x.size());
    double reach = 1e-9;
    for (std::size_t d = 0; d < x.size(); ++d) {
      if (problem_.ranges[d] > 0) reach = std::max(reach, std::abs(x[d]) / problem_.ranges[d]);
    }
    const double step = kStep * std::min(reach, 1.0);
    for (Uint32 probe = 1; probe < kProbes; ++probe) {
      for (int d = 0; d < std::ssize(x); ++d) {
        const double share = 4.0 * uniform(draw({0, 0}, probe, d, kPositionRound)[0]) - 2;
        near[d] =
            clamp(x[d] + step * share * problem_.ranges[d], problem_.lower[d], problem_.upper[d]);
      }
      there[0] = landscape_.evaluate(near, std::span(there).subspan(1));
      for (std::size_t i = 0; i <= count_; ++i) {
        if (std::isfinite(there[i] - here[i])) sums[i] += std::abs(there[i] - here[i]);
      }
    }
    left_ -= kProbes;
    for (std::size_t i = 0; i <= count_; ++i) {
      if (std::isnormal(sums[i])) scales_[i] = sums[i] / (kProbes * kStep);
    }
  }

  const Landscape& landscape_;
  std::size_t count_;
  int left_;
  SmoothProblem problem_;
  std::vector<double> values_;
  std::vector<double> scales_;  // the cost's, then the constraints'
  std::vector<double> multipliers_;
  std::vector<double> forces_;  // the next multipliers
  std::vector<double> prices_;  // the multipliers at the end
  std::vector<double> weights_;
  double cost_weight_ = 1;
  double stiffness_ = 100;
};

}  // namespace

int polish_budget(const Landscape& landscape) {
  const auto dimensions = static_cast<int>(std::min<std::size_t>(landscape.axes.size(), 1000));
  return (1000 + 20 * dimensions) * (landscape.constraints.empty() ? 1 : 10);
}

Point polish(const Landscape& landscape, const std::vector<double>& x, int evaluations,
             const std::function<bool()>& give_up, int& used) {
  // Costing the point before and after, and weighing the two.
  constexpr int kOverhead = 3;
  Point best = landscape.visit(x);
  // The constraints' scales may have misled it, so it starts afresh from where it ended.
  for (int pass = 0; evaluations >= kOverhead + 2; ++pass) {
    const bool can_repeat = !landscape.constraints.empty() && evaluations > 2000;
    const int share = can_repeat ? evaluations / 4 : evaluations;
    Lagrangian lagrangian(landscape, best.x, pass > 0, share - kOverhead, give_up);
    std::vector<double> moved = best.x;
    lagrangian.minimize(moved);
    used += share - lagrangian.left();
    evaluations -= share - lagrangian.left();

    Point after = landscape.visit(std::move(moved));
    const bool is_fairer =
        after.is_solution() && after.cost < best.cost + lagrangian.unfair_gain(best.x);
    const bool has_gained =
        after.is_solution() &&
        (!best.is_solution() || best.cost - after.cost > 1e-9 * std::abs(after.cost));
    if (is_fairer || is_better(after, best)) best = std::move(after);
    if (!can_repeat || give_up() || (pass > 0 && !has_gained)) break;
  }
  return best;
}

}  // namespace swarmfit::minimization
