#include "apps/minimize/blind_polish.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "apps/minimize/quasi_newton.hpp"
#include "checkpoint/kept.hpp"

namespace swarmfit::minimization {
namespace {

// The function's answers so far. A resumed polish takes the same steps again, and reads them here.
class Diary {
 public:
  // True if `ask` had to write them.
  bool look_up(std::span<double> answers, const std::function<void()>& ask) {
    const bool is_new = read_ + answers.size() > numbers_.size();
    if (is_new) {
      ask();
      numbers_.resize(read_);
      numbers_.insert(numbers_.end(), answers.begin(), answers.end());
    } else {
      std::copy_n(&numbers_[read_], answers.size(), answers.begin());
    }
    read_ += answers.size();
    return is_new;
  }

  void serialize(auto& archive) { archive(numbers_); }

 private:
  std::vector<double> numbers_;
  std::size_t read_ = 0;
};

}  // namespace

Found blind_polish(const Landscape& landscape, Meter& meter, Found start, std::int64_t evaluations,
                   double rival) {
  std::int64_t first_evaluation = meter.evaluations;
  Diary diary;
  const checkpoint::Kept kept(meter.observer().checkpoint, "polish", start, first_evaluation,
                              evaluations, diary);
  meter.evaluations = first_evaluation;
  const std::int64_t last_evaluation = meter.evaluations + evaluations;
  const std::int64_t gradient_cost = std::ssize(landscape.axes) + 1;
  if (!std::isfinite(start.rank) || evaluations < gradient_cost + 2) return start;

  // An estimated gradient is slightly wrong, and near the bottom no line search along it succeeds.
  constexpr int kMostMisses = 8;
  constexpr int kMostSlowSteps = 3;
  int misses = 0;
  int slow_steps = 0;
  Found best = std::move(start);
  const auto is_over = [&] {
    return misses >= kMostMisses || slow_steps >= kMostSlowSteps ||
           meter.evaluations >= last_evaluation || meter.outside_stop(true) != Stop::running;
  };

  const auto take_stock = [&] {
    meter.note(best.rank, best.x);
    meter.trace(true);
    meter.report();
    meter.observer().offer_save();
  };

  SmoothProblem problem;
  for (std::size_t d = 0; d < best.x.size(); ++d) {
    const Axis& axis = landscape.axes[d];
    problem.ranges.push_back(axis.discrete ? 0 : axis.upper - axis.lower);
    problem.lower.push_back(axis.discrete ? best.x[d] : axis.lower);
    problem.upper.push_back(axis.discrete ? best.x[d] : axis.upper);
  }
  problem.give_up = is_over;
  problem.evaluate = [&](std::span<const double> x) {
    if (std::ranges::equal(x, best.x)) return best.rank;
    if (is_over()) return infinity<double>();
    double cost = 0;
    const bool is_new = diary.look_up({&cost, 1}, [&] { cost = landscape.evaluate(x, {}); });
    ++meter.evaluations;
    ++misses;
    if (cost < best.rank) {
      misses = 0;
      slow_steps = best.rank - cost < 1e-3 * (cost - rival) ? slow_steps + 1 : 0;
      best = {{x.begin(), x.end()}, cost};
    }
    if (is_new) take_stock();
    return cost;
  };
  problem.differentiate = [&](std::span<const double> x, std::span<double> gradient) {
    std::ranges::fill(gradient, 0);
    if (is_over() || meter.evaluations + gradient_cost >= last_evaluation) return;
    const double weight = 1;
    const bool is_new =
        diary.look_up(gradient, [&] { landscape.differentiate(x, {&weight, 1}, gradient); });
    meter.evaluations += gradient_cost;
    if (is_new) take_stock();
  };
  std::vector<double> x = best.x;
  quasi_newton(problem, x, static_cast<int>(evaluations));
  return best;
}

}  // namespace swarmfit::minimization
