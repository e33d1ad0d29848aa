#include "apps/minimize/search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "base/work_sharing.hpp"
#include "search/swarm_batch.hpp"

namespace swarmfit::minimization {
namespace {

// For a method that alternates with the polish.
constexpr int kMostMethodRuns = 20;

// The job's starting values, with x's coordinates where it gives none.
std::vector<double> start_or(const Objective& objective, std::vector<double> x) {
  for (std::size_t d = 0; d < x.size(); ++d) {
    if (!std::isnan(objective.axes[d].start)) x[d] = objective.axes[d].start;
  }
  return x;
}

// Only for a black box is the fitness surely the cost.
Solution with_true_cost(const Objective& objective, const Solution& point) {
  return objective.is_black_box || point.x.empty() ? point : objective.solution_at(point.x);
}

void visit_points(Methods::State& state, const auto& use) {
  std::visit(
      [&]<class Method>(Method& method) {
        if constexpr (PointMethod<Method>) use(method);
      },
      state);
}

}  // namespace

Search::Search(const Setup& setup, const SearchPlan& plan)
    : plan_(plan), has_method_ahead_(plan.method != kNoMethod) {
  const Objective& objective = *setup.objective;
  if (plan.number == 0 && objective.is_black_box && objective.has_start()) stage_ = Stage::guess;
}

Search::Search(const Setup& setup, const SearchPlan& plan, const std::vector<double>& x)
    : plan_(plan), has_method_ahead_(true) {
  begin_method(setup, x);
}

Search::Search(Uint32 number, checkpoint::Lead lead)
    : plan_{.number = number},
      stage_(Stage::polish),
      stop_(lead.stop),
      best_(std::move(lead.best)),
      unpolished_(std::move(lead.unpolished)) {
  for (const Solution& point : unpolished_) fittest_.keep_better(point);
  swarm_fitness_ = fittest_.cost;
}

bool Search::alternates() const {
  return plan_.method != kNoMethod && Methods::kTraits.at(plan_.method).alternates_with_polish;
}

// One that has outrun its estimate may be far from its end.
double Search::likely_method_rest() const {
  const auto spent = static_cast<double>(spent_.method);
  return has_method_ahead_ ? std::max(plan_.likely_method_evaluations - spent, spent / 2) : 0;
}

Solution Search::best(const Setup& setup) const {
  Solution result = best_;
  if (stage_ == Stage::done) return result;
  if (polish_) result.keep_better(polish_->best(*setup.objective));
  for (const Solution& point : unpolished_) {
    result.keep_better(with_true_cost(*setup.objective, point));
  }
  result.keep_better(with_true_cost(*setup.objective, fittest_));
  return result;
}

checkpoint::Lead Search::lead(const Setup& setup) const {
  checkpoint::Lead lead{best(setup), unpolished_, spent_.iterations - recorded.iterations,
                        spent_.evaluations() - recorded.evaluations(), stop_};
  if (stage_ == Stage::method) lead.unpolished = {lead.best};
  if (polish_) lead.unpolished.back() = polish_->best(*setup.objective);
  return lead;
}

// A GPU batch shares one seed, so the default strategy tells its swarms apart by their rows.
Stream Search::swarm_stream(const Setup& setup) const {
  return setup.is_plain() ? search::restart_stream(setup.plan.seed, 0, plan_.number)
                          : Stream{setup.plan.seed, plan_.number};
}

int Search::swarm_limit(const Setup& setup) const {
  const std::int64_t left = allowance.before_polish - spent_.evaluations();
  return std::max(search::affordable_iterations(setup.plan, left, plan_.swarm_iterations), 0);
}

void Search::land(const Setup& setup, std::vector<double> leader, const Progress<double>& swarm,
                  Stop outside) {
  const Objective& objective = *setup.objective;
  stop_ = swarm.running() ? outside : swarm.stop;
  if (stop_ == Stop::iterations && swarm.limit < plan_.swarm_iterations) stop_ = Stop::evaluations;
  spent_.iterations += swarm.iteration;
  spent_.swarm += search::swarm_evaluations(setup.plan, swarm.iteration);
  swarm_fitness_ = swarm.leader.cost;
  // In float32 a leader can round to just outside its axis.
  for (std::size_t d = 0; d < leader.size(); ++d) leader[d] = objective.axes[d].clamp(leader[d]);
  unpolished_ = {Solution::unconstrained(std::move(leader), swarm_fitness_)};
  fittest_.keep_better(unpolished_[0]);
  stage_ = Stage::polish;

  if (stop_ != Stop::iterations && stop_ != Stop::stall) has_method_ahead_ = false;
  if (has_method_ahead_ && !alternates()) {
    unpolished_.clear();
    begin_method(setup, fittest_.x);
  } else if (plan_.number == 0) {
    if (!objective.is_black_box) guess_.x = start_or(objective, unpolished_[0].x);
    if (guess_.x.empty() || guess_.x == unpolished_[0].x) return;
    unpolished_.insert(guess_.cost < swarm_fitness_ ? unpolished_.end() : unpolished_.begin(),
                       guess_);
  }
}

void Search::begin_method(const Setup& setup, const std::vector<double>& x) {
  const Frame& space = frame(setup);
  // These draws differ from those of the swarms, and from run to run.
  const Stream stream = search::restart_stream(~setup.plan.seed, plan_.number, method_runs_++);
  MethodStart start{space.box(),      space.place_of(x),    stream,
                    plan_.population, plan_.is_kink_polish, plan_.gradient};
  // A swarm that was scattered evenly says nothing about the right magnitudes.
  if (plan_.by_magnitude && !alternates()) {
    Draws draws({~stream.seed, stream.row}, 0, 0);
    std::ranges::transform(start.box, start.x.begin(), [&](const Range& range) {
      return std::lerp(range.lower, range.upper, draws.share());
    });
  }
  method_ = Methods::start(plan_.method, std::move(start));
  fitness_before_method_ = fittest_.cost;
  stop_ = Stop::running;
  stage_ = Stage::method;
}

int Search::method_batch_size() const {
  return std::visit([](const auto& method) { return method.batch_size(); }, method_);
}

Stop Search::reason_to_end_method(const Setup& setup) const {
  const double lag = plan_.is_kink_polish ? 0 : fittest_.cost - incumbent.cost;
  if (std::visit([&](const auto& method) { return method.is_done(lag); }, method_)) {
    return Stop::stall;
  }
  if (fittest_.cost <= setup.plan.stop.target) return Stop::target;
  if (plan_.method_iterations <= 0) return Stop::iterations;
  const bool is_spent = spent_.evaluations() + method_batch_size() > allowance.before_polish;
  return is_spent ? Stop::evaluations : Stop::running;
}

void Search::end_method(Stop reason) {
  stop_ = reason;
  stage_ = Stage::polish;
  const bool is_new = fittest_.cost < fitness_before_method_ && fittest_.x != best_.x;
  if (!fittest_.x.empty() && (is_new || !alternates())) unpolished_ = {fittest_};
  has_method_ahead_ = reason == Stop::stall && alternates();
  method_ = {};
}

// With a polish after each gain, an alternating method has to find another basin to gain again.
void Search::end_polish(const Setup& setup) {
  Solution polished = polish_.value().best(*setup.objective);
  polish_.reset();
  unpolished_.pop_back();
  const bool goes_on = has_method_ahead_ && method_runs_ < kMostMethodRuns &&
                       (best_.x.empty() || incumbent.is_worth_pursuing(best_, polished));
  best_.keep_better(std::move(polished));
  if (goes_on) begin_method(setup, best_.x);
}

void Search::end() {
  stage_ = Stage::done;
  method_ = {};
  polish_.reset();
  unpolished_.clear();
  points_ = {};
}

bool Search::can_step(const Setup& setup) {
  for (;;) {
    const std::int64_t before_pause = allowance.pause - spent_.evaluations();
    const std::int64_t left = allowance.total - spent_.evaluations();
    if (stage_ == Stage::method) {
      const Stop reason = reason_to_end_method(setup);
      if (reason == Stop::running) return method_batch_size() <= before_pause;
      end_method(reason);
    } else if (stage_ != Stage::polish) {
      return stage_ != Stage::done;
    } else if (unpolished_.empty()) {
      end();
    } else if (!polish_) {
      const auto most = static_cast<int>(std::min<std::int64_t>(setup.longest_polish(), left));
      polish_.emplace(*setup.objective, unpolished_.back(), most, incumbent.cost);
    } else if (polish_->is_done() ||
               left < std::min(polish_->evaluations_left(), Polish::kLongestStep)) {
      end_polish(setup);
    } else {
      return Polish::kLongestStep <= before_pause;
    }
  }
}

bool Search::step(const Setup& setup) {
  const Objective& objective = *setup.objective;
  if (polish_ && !objective.is_black_box) {
    const int before = polish_->evaluations();
    polish_->step(objective);
    spent_.polish += polish_->evaluations() - before;
    return false;
  }
  if (auto* swarm = std::get_if<MinimaSwarm>(&method_)) {
    run_epochs(setup, *swarm);
    return true;
  }
  if (auto* tree = std::get_if<Branching>(&method_)) {
    spent_.method += setup.relaxed->advance(*tree);
    if (!tree->best().x.empty()) fittest_ = tree->best();
    is_exhaustive_ = tree->is_exhaustive();
    count_iteration();
    return true;
  }
  const std::span<const double> points = ask(setup);
  const std::size_t width = objective.axes.size();
  fitness_.resize(points.size() / width);
  const auto evaluate_packs = [&](std::size_t from, std::size_t to) {
    const std::size_t first = from * objective.lanes;
    const std::size_t count = std::min(to * objective.lanes, fitness_.size()) - first;
    objective.fitness(points.subspan(first * width, count * width), plan_.looseness,
                      std::span(fitness_).subspan(first, count));
  };
  const std::size_t packs = (fitness_.size() - 1) / objective.lanes + 1;
  share_loop(packs, setup.point_work() * static_cast<double>(packs), std::cref(evaluate_packs));
  return tell(setup, fitness_);
}

// A merit cannot be compared with a fitness, so the swarm's best replaces that of the opening
// swarm.
void Search::run_epochs(const Setup& setup, MinimaSwarm& swarm) {
  spent_.method += swarm.batch_size();
  setup.minima->advance(plan_.gradient, swarm.ask(setup.without.minima));
  swarm.tell();
  if (!swarm.best().x.empty()) fittest_ = swarm.best();
  count_iteration();
}

void Search::count_iteration() {
  --plan_.method_iterations;
  if (!plan_.is_kink_polish) ++spent_.iterations;
}

std::span<const double> Search::ask(const Setup& setup) {
  if (stage_ == Stage::guess) {
    for (const Axis& axis : setup.objective->axes) {
      points_.push_back(std::isnan(axis.start) ? std::midpoint(axis.lower, axis.upper)
                                               : axis.start);
    }
  } else if (polish_) {
    polish_->ask(points_);
  } else {
    visit_points(method_, [&](auto& method) { asked_ = method.ask(); });
    if (frame(setup).is_identity()) return asked_;
    frame(setup).write_points(asked_, points_);
  }
  return asked_ = points_;
}

bool Search::tell(const Setup& setup, std::span<const double> costs) {
  if (polish_) {
    spent_.polish += std::ssize(costs);
    polish_->tell(costs);
    return false;
  }
  fitness_.resize(costs.size());
  std::ranges::transform(costs, fitness_.begin(),
                         [](double cost) { return std::isnan(cost) ? infinity<double>() : cost; });
  const auto lowest = std::ranges::min_element(fitness_);
  if (*lowest < fittest_.cost || fittest_.x.empty()) {
    const std::size_t width = setup.objective->axes.size();
    const std::span<const double> x = asked_.subspan((lowest - fitness_.begin()) * width, width);
    fittest_ = Solution::unconstrained({x.begin(), x.end()}, *lowest);
  }
  spent_.method += std::ssize(costs);
  if (stage_ == Stage::guess) {
    guess_ = fittest_;
    stage_ = Stage::swarm;
    return false;
  }
  bool has_iterated = false;
  visit_points(method_, [&](auto& method) { has_iterated = method.tell(fitness_); });
  if (has_iterated) count_iteration();
  return has_iterated;
}

void Search::wind_down(Stop reason) {
  if (stage_ == Stage::method) end_method(reason);
  has_method_ahead_ = false;
}

void Search::cut_short(const Setup& setup, Stop reason) {
  if (stage_ == Stage::done) return;
  best_ = best(setup);
  stop_ = reason;
  end();
}

}  // namespace swarmfit::minimization
