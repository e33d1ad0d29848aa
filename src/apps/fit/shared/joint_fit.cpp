#include "apps/fit/shared/joint_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/fit/refiner.hpp"
#include "base/parallel.hpp"

namespace swarmfit::fit {
namespace {

constexpr int kMostSteps = 200;
constexpr int kMostLocalSteps = 30;
// The curves' own descents end short of their minima, and a step must promise clearly more than
// that.
constexpr double kMargin = 10;

}  // namespace

JointFit::JointFit(const Setup& setup, const Samples& samples, std::vector<std::size_t> curves,
                   std::span<const double> x)
    : setup_(&setup),
      samples_(&samples),
      curves_(std::move(curves)),
      local_bounds_(setup.bounds()),
      state_{x.size(), std::vector<double>(x.size() * count()),
             std::vector<double>(count(), not_a_number())},
      evaluations_(count()) {
  for (const int i : setup.model.shared()) local_bounds_[i].discrete = true;
  for (std::size_t i = 0; i < count(); ++i) std::ranges::copy(x, this->x(i).begin());
}

CurveFit JointFit::fit(std::size_t i) const {
  return {samples_, curves_[i], std::span(state_.x).subspan(i * state_.size, state_.size),
          state_.costs[i]};
}

std::size_t JointFit::left_out() const {
  return std::ranges::count_if(state_.costs, [](double cost) { return std::isnan(cost); });
}

double JointFit::cost() const {
  double sum = 0;
  for (const double cost : state_.costs) sum += std::isnan(cost) ? 0 : cost;
  return sum;
}

Summary JointFit::summary() const {
  Summary sum;
  for (std::size_t i = 0; i < count(); ++i) {
    if (std::isnan(state_.costs[i])) continue;
    const Summary& own = samples_->summary(curves_[i]);
    sum.points += own.points;
    sum.flat_cost += own.flat_cost;
    sum.rounding_cost += own.rounding_cost;
  }
  return sum;
}

void JointFit::add_curve(State& state, std::size_t i, double stiffness, Sum& sum) {
  if (std::isnan(state_.costs[i])) return;
  const std::span<double> x = state.x_of(i);
  Refiner refiner(*setup_, *samples_, curves_[i]);
  refiner.move_to(x);
  if (stiffness > 0 && !std::isfinite(refiner.cost())) {
    state.costs[i] = not_a_number();
    return;
  }
  if (stiffness > 0) refiner.renew(multipliers_[i], stiffness);
  const int steps = setup_->plan.polish ? kMostLocalSteps : 0;
  evaluations_[i] += 1 + refiner.descend(x, local_bounds_, multipliers_[i], steps);
  state.costs[i] = refiner.cost();

  const std::vector<Wall> walls = refiner.walls(multipliers_[i]);
  const Triangle whole = refiner.data().with(walls);
  std::vector<int> columns = setup_->model.locals();
  std::erase_if(columns, [&](int k) {
    const Bounds& bounds = local_bounds_[k];
    return bounds.discrete ||
           presses_on_bound(whole.product(k, whole.size()), x[k], bounds.lower, bounds.upper);
  });
  columns.insert(columns.end(), setup_->model.shared().begin(), setup_->model.shared().end());
  sum.shared.absorb(whole.of_columns(columns).last(sum.shared.size()));
  sum.merit += refiner.cost() + penalty_of(walls);
  sum.negligible += refiner.negligible();
  sum.is_feasible = sum.is_feasible && refiner.is_feasible();
  sum.has_active_wall = sum.has_active_wall || std::ranges::any_of(walls, &Wall::is_active);
}

JointFit::Sum JointFit::fit_locals(State& state, double stiffness, int threads) {
  constexpr double kUsualEvaluations = 5;
  const double work = kUsualEvaluations * setup_->plan.polish_work() * static_cast<double>(count());
  return sum_in_parallel(
      count(), threads_for(work, threads),
      Sum{Triangle(static_cast<int>(setup_->model.shared().size()))},
      [&](std::size_t i, Sum& sum) { add_curve(state, i, stiffness, sum); },
      [](const Sum& part, Sum& sum) {
        sum.shared.absorb(part.shared);
        sum.merit += part.merit;
        sum.negligible += part.negligible;
        sum.is_feasible = sum.is_feasible && part.is_feasible;
        sum.has_active_wall = sum.has_active_wall || part.has_active_wall;
      });
}

void JointFit::descend(int threads, const std::function<bool()>& goes_on) {
  const std::vector<int>& shared = setup_->model.shared();
  std::vector<Bounds> bounds;
  std::vector<double> here;
  for (const int i : shared) {
    bounds.push_back(setup_->bounds()[i]);
    here.push_back(x(0)[i]);
  }
  std::vector<double> there(here.size());
  multipliers_.assign(count(), {});
  Sum sum{Triangle()};
  for (const double stiffness : kStiffnesses) {
    sum = fit_locals(state_, stiffness, threads);
    LevenbergMarquardt<CautiousDamping> method;
    method.tell(sum.merit);
    const auto propose = [&](double damping) {
      return sum.shared.step(here, bounds, {}, damping, there) > kMargin * sum.negligible;
    };
    for (int step = 0; step < kMostSteps && setup_->plan.polish && goes_on() && method.ask(propose);
         ++step) {
      State trial = state_;
      for (std::size_t i = 0; i < count(); ++i) {
        for (std::size_t k = 0; k < shared.size(); ++k) trial.x_of(i)[shared[k]] = there[k];
      }
      Sum tried = fit_locals(trial, 0, threads);
      if (!method.tell(tried.merit)) continue;
      state_ = std::move(trial);
      sum = std::move(tried);
      here = there;
    }
    if (!sum.has_active_wall) break;
  }
  if (!sum.is_feasible) std::ranges::fill(state_.costs, not_a_number());
}

}  // namespace swarmfit::fit
