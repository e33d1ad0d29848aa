#include "apps/minimize/seeker.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "apps/minimize/blind_polish.hpp"
#include "apps/minimize/polish.hpp"
#include "apps/minimize/shaped_swarm.hpp"
#include "checkpoint/kept.hpp"

namespace swarmfit::minimization {
namespace {

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

}  // namespace

Seeker::Seeker(const Landscape& landscape, const Plan& plan, const Schedule& schedule,
               const search::Observer& observer)
    : landscape_(landscape),
      plan_(plan),
      schedule_(schedule),
      checkpoint_(observer.checkpoint),
      meter_(plan, observer),
      relay_(relay()),
      engine_(plan, relay_, 0) {
  meter_.begin_trace();
}

// For the engine, whose searches then join the same trace and progress.
search::Observer Seeker::relay() {
  search::Observer relayed = meter_.observer();
  relayed.communicator = nullptr;
  if (relayed.progress)
    relayed.progress = [this](double share) { meter_.report(schedule_.share_done() + share); };
  if (relayed.trace) {
    relayed.trace = [this](const search::Step& step) {
      if (meter_.is_news(step.cost)) meter_.note(step.cost, engine_.backend().leader(0));
      meter_.trace(false, step.evaluations);
    };
  }
  return relayed;
}

std::int64_t Seeker::left_for_swarms(std::int64_t spent) const {
  const std::int64_t budget = plan_.evaluations.value_or(kUnlimited);
  if (!plan_.evaluations || !plan_.polish) return budget - spent;
  return budget - spent -
         std::min<std::int64_t>({polish_budget(landscape_), budget / 4, budget - plan_.particles});
}

std::int64_t Seeker::most_for_a_polish() const {
  const std::int64_t steps = landscape_.is_opaque ? std::ssize(landscape_.axes) / 10 + 1 : 1;
  return plan_.polish ? steps * polish_budget(landscape_) : 0;
}

std::int64_t Seeker::polish_allowance() const {
  if (meter_.outside_stop(true) != Stop::running) return 0;
  return std::min(most_for_a_polish(), meter_.evaluations_left());
}

bool Seeker::serves(const Errand& run, const Finding& finding, const Errand& wanted) const {
  const Search& search = run.search;
  if (search != wanted.search || run.looseness != wanted.looseness) return false;
  const bool heeds_others = search.sequel != Sequel::none || landscape_.is_opaque;
  if (heeds_others && run.yardstick != wanted.yardstick) return false;
  if (!plan_.evaluations || run.spent == wanted.spent) return true;
  // Wherever it stood, the budget must have had room for whatever it might have asked for next.
  const std::int64_t reach = std::max<std::int64_t>(
      (search.textbook_iterations + std::int64_t{1}) * plan_.particles,
      finding.evaluations + most_for_a_polish() + search.particles + schedule_.sweep().particles);
  return reach <= left_for_swarms(std::max(run.spent, wanted.spent));
}

void Seeker::begin(const Errand& errand) {
  meter_.evaluations = errand.spent;
  meter_.iterations = 0;
  meter_.is_loose = errand.looseness > 0;
}

// Each stage leaves its mark in a kept variable, so that a resumed search passes over it.
Finding Seeker::search(const Errand& errand) {
  const Search& search = errand.search;
  begin(errand);
  Finding finding;
  Found start;
  Found leader;
  bool has_landed = false;
  std::vector<Found> unsettled;  // from the last to the first
  const checkpoint::Kept kept(checkpoint_, "search", errand, meter_.evaluations, meter_.iterations,
                              finding, start, leader, has_landed, unsettled);
  if (search.number == 0 && landscape_.is_opaque && start.x.empty()) start = cost_start();
  if (leader.x.empty()) leader = fly_textbook(errand, finding);

  const bool goes_on = finding.stop == Stop::iterations || finding.stop == Stop::stall;
  if (!has_landed && (search.sequel == Sequel::none || !goes_on)) {
    if (search.number == 0 && !landscape_.is_opaque) start.x = start_or(leader.x);
    unsettled = {leader};
    if (!start.x.empty() && start.x != leader.x) {
      unsettled.insert(start.rank < leader.rank ? unsettled.end() : unsettled.begin(), start);
    }
  } else if (!has_landed) {
    Probe probe = make_probe(errand, search.host_iterations, false);
    if (search.sequel == Sequel::shaped) {
      unsettled = {follow_shape(errand, probe, leader)};
    } else {
      finding.point = follow_coordinates(errand, probe, leader);
    }
    finding.stop = probe.stop() == Stop::running ? Stop::stall : probe.stop();
  }
  for (has_landed = true; !unsettled.empty(); unsettled.pop_back()) {
    Point point = settle(errand, unsettled.back());
    if (finding.point.x.empty() || is_better(point, finding.point))
      finding.point = std::move(point);
  }
  finding.evaluations = meter_.evaluations - errand.spent;
  finding.iterations = meter_.iterations;
  return finding;
}

// The job's starting values, with x's coordinates where it gives none.
std::vector<double> Seeker::start_or(std::vector<double> x) const {
  for (std::size_t d = 0; d < x.size(); ++d) {
    if (!std::isnan(landscape_.axes[d].start)) x[d] = landscape_.axes[d].start;
  }
  return x;
}

// An outside function's start comes first, since costing it later might overrun the budget.
Found Seeker::cost_start() {
  if (!landscape_.has_start()) return {};
  std::vector<double> middle(landscape_.axes.size());
  std::ranges::transform(landscape_.axes, middle.begin(),
                         [](const Axis& axis) { return std::midpoint(axis.lower, axis.upper); });
  Found start{start_or(std::move(middle))};
  start.rank = landscape_.evaluate(start.x, {});
  ++meter_.evaluations;
  meter_.note(start.rank, start.x);
  return start;
}

Found Seeker::fly_textbook(const Errand& errand, Finding& finding) {
  const int iterations = errand.search.textbook_iterations;
  const std::int64_t affordable = left_for_swarms(meter_.evaluations) / plan_.particles - 1;
  const auto limit = static_cast<int>(std::clamp<std::int64_t>(affordable, 0, iterations));
  std::ranges::copy(landscape_.row(errand.looseness), engine_.backend().staging().begin());
  const Progress<double> progress = engine_.search_alone(errand.search.number, limit);
  finding.leader_rank = progress.leader.cost;
  finding.textbook_evaluations = (progress.iteration + std::int64_t{1}) * plan_.particles;
  finding.stop = progress.running() ? meter_.outside_stop() : progress.stop;
  if (finding.stop == Stop::iterations && limit < iterations) finding.stop = Stop::evaluations;
  meter_.iterations += progress.iteration;
  meter_.evaluations += finding.textbook_evaluations;

  Found leader{engine_.backend().leader(0), progress.leader.cost};
  for (std::size_t d = 0; d < leader.x.size(); ++d) {
    leader.x[d] = std::clamp(leader.x[d], landscape_.axes[d].lower, landscape_.axes[d].upper);
  }
  return leader;
}

Probe Seeker::make_probe(const Errand& errand, std::int64_t iterations, bool is_polish) {
  const std::int64_t last = meter_.evaluations + std::min(left_for_swarms(meter_.evaluations),
                                                          schedule_.search_allowance());
  return {landscape_,       plan_,
          meter_,           errand.search.by_magnitude,
          errand.looseness, {last, iterations, is_polish}};
}

Found Seeker::follow_shape(const Errand& errand, Probe& probe, const Found& leader) {
  constexpr double kFirstStep = 0.12;
  const Frame& frame = probe.frame();
  Draws draws(plan_.seed, errand.search.number);
  std::vector<double> guide = frame.place_of(leader.x);
  // One leader says little yet, and by magnitude nothing. Halfway in, more is within reach.
  for (int d = 0; d < frame.dimensions(); ++d) {
    const double share =
        errand.search.by_magnitude ? draws.share() : (guide[d] - frame.lower(d)) / frame.range(d);
    guide[d] = frame.lower(d) + (0.25 + share / 2) * frame.range(d);
  }
  {
    const HostPhase phase(host_search_ms_);
    fly_shaped_swarm(probe, draws,
                     {guide, kFirstStep, errand.search.particles, schedule_.parts().memory,
                      errand.yardstick.rival});
  }
  return probe.best().rank < leader.rank ? probe.best() : leader;
}

// For as long as that pays. With a polish after each gain, a sweep has to find another basin to
// gain again.
Point Seeker::follow_coordinates(const Errand& errand, Probe& probe, const Found& leader) {
  constexpr int kMostSweeps = 20;
  Draws draws(plan_.seed, errand.search.number);
  Point point;
  int sweeps = 0;
  auto before = infinity<double>();
  bool is_swept = false;
  const checkpoint::Kept kept(checkpoint_, "sweeps", 0, probe, draws, point, sweeps, before,
                              is_swept);
  if (point.x.empty()) point = settle(errand, leader);
  for (; sweeps < kMostSweeps && (is_swept || probe.stop() == Stop::running); ++sweeps) {
    if (!is_swept) {
      const HostPhase phase(host_search_ms_);
      sweep_coordinates(probe, draws, probe.frame().place_of(point.x), schedule_.sweep());
    }
    if (!(probe.best().rank < before) || probe.best().x == point.x) break;
    is_swept = true;
    Point moved = settle(errand, probe.best());
    is_swept = false;
    before = probe.best().rank;
    const bool goes_on = errand.yardstick.is_worth_pursuing(moved, point);
    if (is_better(moved, point)) point = std::move(moved);
    if (!goes_on) break;
  }
  return point;
}

Finding Seeker::polish_kinks(const Errand& errand, const std::vector<double>& x) {
  constexpr double kFirstStep = 1e-3;
  begin(errand);
  Found best;
  const checkpoint::Kept kept(checkpoint_, "kinks", errand, meter_.evaluations, best);
  if (best.x.empty()) {
    const HostPhase phase(polish_ms_);
    Probe probe = make_probe(errand, kUnlimited, true);
    Draws draws(~plan_.seed, errand.search.number);
    fly_shaped_swarm(probe, draws,
                     {probe.frame().place_of(x), kFirstStep, errand.search.particles,
                      schedule_.parts().memory, infinity<double>()});
    best = probe.best();
  }
  Finding finding;
  if (!best.x.empty()) finding.point = settle(errand, best);
  finding.evaluations = meter_.evaluations - errand.spent;
  return finding;
}

// Polishes a point as far as the job allows, and costs it.
Point Seeker::settle(const Errand& errand, const Found& found) {
  const HostPhase phase(polish_ms_);
  if (landscape_.is_opaque) {
    Found end = blind_polish(landscape_, meter_, found, polish_allowance(), errand.yardstick.rival);
    return {std::move(end.x), end.rank, std::isfinite(end.rank) ? 0 : infinity<double>()};
  }
  const auto give_up = [&] {
    meter_.report();
    meter_.observer().offer_save();
    return meter_.outside_stop(true) != Stop::running;
  };
  int used = 0;
  Point point = polish(landscape_, found.x, static_cast<int>(polish_allowance()), give_up, used);
  meter_.evaluations += used;
  return point;
}

search::Outcome Seeker::outcome(std::int64_t iterations) {
  search::Outcome result = engine_.outcome();
  result.timing.search_ms += host_search_ms_;
  result.timing.polish_ms = polish_ms_;
  result.timing.per_iteration_us =
      1e3 * result.timing.search_ms / static_cast<double>(std::max<std::int64_t>(iterations, 1));
  return result;
}

}  // namespace swarmfit::minimization
