#include "apps/minimize/black_box/search.hpp"

#include <utility>

namespace swarmfit::black_box {
namespace {

using Swarm = ParticleSwarm<double>;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

// One number that orders trials as `Solution::beats` does. NaN never wins.
double fitness_of(const Trial& trial) {
  constexpr double kInfeasible = 1e300;
  if (trial.has_failed()) return not_a_number();
  return trial.is_feasible() ? trial.cost : kInfeasible * (1 + std::log1p(trial.violation));
}

}  // namespace

void Search::begin_group(const Brief& brief, double& model_work) {
  const auto of_swarm = [&](Swarm& swarm) {
    std::vector<Point> points;
    for (auto rest = swarm.ask(); !rest.empty(); rest = rest.subspan(brief.axes.size())) {
      points.emplace_back(rest.begin(), rest.begin() + std::ssize(brief.axes));
    }
    return points;
  };
  std::vector<Point> points =
      std::visit(Overloaded{[](std::vector<Point>& listed) { return std::exchange(listed, {}); },
                            [&](SurrogateCmaes& cmaes) { return cmaes.ask(model_work); }, of_swarm,
                            [](auto& other) { return other.ask(); }},
                 method);
  group_.resize(points.size());
  for (std::size_t k = 0; k < points.size(); ++k) group_[k].x = std::move(points[k]);
}

std::size_t Search::ask(const Brief& brief, double& model_work, Point& x) {
  if (group_.empty()) begin_group(brief, model_work);
  const Point& place = group_[handed_out_].x;
  if (has_frame() && !brief.frame(by_magnitude).is_identity()) {
    brief.frame(by_magnitude).write_points(place, x);
  } else {
    x = place;
  }
  if (kind == Kind::flight) x = brief.snapped(std::move(x));
  return handed_out_++;
}

bool Search::tell(std::size_t slot, Trial trial, double& model_work) {
  if (trial.beats(best)) best = trial;
  trial.x = std::move(group_[slot].x);
  group_[slot] = std::move(trial);
  return ++told_ == group_.size() && end_group(model_work);
}

bool Search::end_group(double& model_work) {
  const auto to_swarm = [&](Swarm& swarm) {
    std::vector<double> fitness(group_.size());
    std::ranges::transform(group_, fitness.begin(), fitness_of);
    swarm.tell(fitness);
    stop = swarm.progress.stop;
    return swarm.progress.iteration > 0;
  };
  const bool has_iterated =
      std::visit(Overloaded{[](std::vector<Point>&) { return false; },
                            [&](SurrogateCmaes& cmaes) { return cmaes.tell(group_, model_work); },
                            to_swarm, [&](auto& other) { return other.tell(group_); }},
                 method);
  group_.clear();
  handed_out_ = told_ = 0;
  iterations += has_iterated ? 1 : 0;
  return has_iterated;
}

bool Search::is_done(double rival) const {
  const double lag = best.is_feasible() ? best.cost - rival : 0;
  return std::visit(Overloaded{[](const std::vector<Point>& listed) { return listed.empty(); },
                               [](const Swarm& swarm) { return !swarm.progress.running(); },
                               [&](const auto& other) { return other.is_done(lag); }},
                    method);
}

}  // namespace swarmfit::black_box
