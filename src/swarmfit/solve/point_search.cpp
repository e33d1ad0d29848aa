#include "swarmfit/solve/point_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "swarmfit/solve/blind_polish.hpp"
#include "swarmfit/solve/ellipsoid.hpp"
#include "swarmfit/solve/engine.hpp"
#include "swarmfit/solve/polish.hpp"
#include "swarmfit/solve/shaped_swarm.hpp"
#include "swarmfit/solve/standings.hpp"

namespace swarmfit {
namespace {

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

// See Landscape::row. A search that its band has misled passes on to the next of these.
constexpr std::array kLoosenesses{1e-2, 1e-4, 1e-6, 1e-9, 0.0};

class PointSearch {
 public:
  PointSearch(const Landscape& landscape, const Settings& settings, const Plan& plan,
              const StrategyParts& parts, const Observer& observer)
      : landscape_(landscape),
        settings_(settings),
        plan_(plan),
        parts_(parts),
        meter_(plan, observer),
        relay_(meter_.relay()),
        engine_(plan, relay_, 0),
        schedule_(landscape, settings, plan, parts),
        standings_(landscape) {
    meter_.begin_trace();
  }

  PointResult run() {
    Stop stop = Stop::running;
    while (stop == Stop::running) {
      const Search search = schedule_.next(swarm_evaluations_left());
      const Stop own_stop = perform(search);
      if (search.sequel == Sequel::shaped || schedule_.is_finished()) polish_kinks();
      meter_.report(schedule_.share_done());
      stop = reason_to_end(own_stop);
    }
    const Ledger& ledger = schedule_.ledger();
    return {standings_.best(), meter_.iterations, meter_.evaluations, stop,
            ledger.searches,   ledger.agreeing,   outcome(stop)};
  }

 private:
  [[nodiscard]] bool is_plain() const { return settings_.swarm.strategy == Strategy::plain; }
  [[nodiscard]] double looseness() const {
    return plan_.polish && !is_plain() ? kLoosenesses.at(tightness_) : 0;
  }

  [[nodiscard]] std::int64_t polish_allowance() const {
    if (!plan_.polish || meter_.outside_stop(true) != Stop::running) return 0;
    const std::int64_t steps = landscape_.is_opaque ? std::ssize(landscape_.axes) / 10 + 1 : 1;
    return std::min(steps * polish_budget(landscape_), meter_.evaluations_left());
  }

  // Some of a budget is kept back for the last polish.
  [[nodiscard]] std::int64_t swarm_evaluations_left() const {
    if (!plan_.evaluations || !plan_.polish) return meter_.evaluations_left();
    return meter_.evaluations_left() -
           std::min<std::int64_t>({polish_budget(landscape_), *plan_.evaluations / 4,
                                   *plan_.evaluations - plan_.particles});
  }

  [[nodiscard]] Stop reason_to_end(Stop own_stop) const {
    const Stop outside = meter_.outside_stop();
    if (outside == Stop::interrupted) return outside;
    if (own_stop == Stop::target && is_plain()) return own_stop;
    if (standings_.rival() <= plan_.stop.target) return Stop::target;
    if (schedule_.is_finished()) {
      const bool is_sized = settings_.swarm.restarts || settings_.swarm.iterations;
      if (is_sized && (own_stop != Stop::evaluations || plan_.evaluations)) {
        return own_stop == Stop::target ? Stop::stall : own_stop;
      }
      return settings_.stop.stall == kStallOff ? Stop::iterations : Stop::stall;
    }
    return swarm_evaluations_left() < plan_.particles ? Stop::evaluations : outside;
  }

  // Returns what ended its swarms.
  Stop perform(const Search& search) {
    const int number = schedule_.ledger().searches;
    const std::int64_t before = meter_.evaluations;
    Stop stop = Stop::running;
    const Found leader = fly_textbook(number, search.textbook_iterations, stop);
    const std::int64_t textbook = meter_.evaluations - before;

    Point point;
    if (search.sequel == Sequel::none || (stop != Stop::iterations && stop != Stop::stall)) {
      point = settle(leader);
      if (number == 0) try_start(leader.x, point);
    } else {
      const std::int64_t iterations =
          settings_.swarm.iterations ? plan_.iterations - search.textbook_iterations : kUnlimited;
      Probe probe = make_probe(search.by_magnitude, iterations, false);
      Draws draws(plan_.seed, number);
      point = search.sequel == Sequel::shaped ? follow_shape(probe, draws, search, leader)
                                              : follow_coordinates(probe, draws, leader);
      stop = probe.stop() == Stop::running ? Stop::stall : probe.stop();
    }

    const bool was_misled = point.cost - leader.rank > 0.05 * std::abs(point.cost);
    if (!point.is_solution() || was_misled) tightness_ = (tightness_ + 1) % kLoosenesses.size();
    const Standing standing = standings_.enter(std::move(point));
    schedule_.record(search.sequel, textbook, meter_.evaluations - before - textbook, standing);
    if (standing != Standing::worse) {
      may_rest_on_kink_ = standing == Standing::better && search.sequel != Sequel::shaped;
    }
    return stop;
  }

  Found fly_textbook(int number, int iterations, Stop& stop) {
    const std::int64_t affordable = swarm_evaluations_left() / plan_.particles - 1;
    const auto limit = static_cast<int>(std::min<std::int64_t>(iterations, affordable));
    std::ranges::copy(landscape_.row(looseness()), engine_.backend().staging().begin());
    const Progress<double> progress = engine_.search_alone(number, limit);
    meter_.iterations += progress.iteration;
    meter_.evaluations += (progress.iteration + std::int64_t{1}) * plan_.particles;
    stop = progress.running() ? meter_.outside_stop() : progress.stop;
    if (stop == Stop::iterations && limit < iterations) stop = Stop::evaluations;

    Found leader{engine_.backend().leader(0), progress.leader.cost};
    for (std::size_t d = 0; d < leader.x.size(); ++d) {
      leader.x[d] = std::clamp(leader.x[d], landscape_.axes[d].lower, landscape_.axes[d].upper);
    }
    standings_.note_size(leader.rank);
    return leader;
  }

  // The job's starting values, with the leader's coordinates where it gives none.
  void try_start(const std::vector<double>& leader, Point& point) {
    Found start{leader};
    for (std::size_t d = 0; d < leader.size(); ++d) {
      if (!std::isnan(landscape_.axes[d].start)) start.x[d] = landscape_.axes[d].start;
    }
    if (start.x == leader) return;
    Point settled = settle(start);
    if (is_better(settled, point)) point = std::move(settled);
  }

  Probe make_probe(bool by_magnitude, std::int64_t iterations, bool is_polish) {
    const std::int64_t last =
        meter_.evaluations + std::min(swarm_evaluations_left(), schedule_.search_allowance());
    return {landscape_, plan_, meter_, by_magnitude, looseness(), {last, iterations, is_polish}};
  }

  Point follow_shape(Probe& probe, Draws& draws, const Search& search, const Found& leader) {
    constexpr double kFirstStep = 0.12;
    const Frame& frame = probe.frame();
    std::vector<double> guide = frame.place_of(leader.x);
    // One leader says little yet, and by magnitude nothing. Halfway in, more is within reach.
    for (int d = 0; d < frame.dimensions(); ++d) {
      const double share =
          search.by_magnitude ? draws.share() : (guide[d] - frame.lower(d)) / frame.range(d);
      guide[d] = frame.lower(d) + (0.25 + share / 2) * frame.range(d);
    }
    {
      const HostPhase phase(host_search_ms_);
      fly_shaped_swarm(probe, draws,
                       {guide, kFirstStep, search.particles, parts_.memory, standings_.rival()});
    }
    return settle(probe.best().rank < leader.rank ? probe.best() : leader);
  }

  // For as long as that pays. With a polish after each gain, a sweep has to find another basin to
  // gain again.
  Point follow_coordinates(Probe& probe, Draws& draws, const Found& leader) {
    constexpr int kMostSweeps = 20;
    Point point = settle(leader);
    for (int sweeps = 0; sweeps < kMostSweeps && probe.stop() == Stop::running; ++sweeps) {
      const double before = probe.best().rank;
      {
        const HostPhase phase(host_search_ms_);
        sweep_coordinates(probe, draws, probe.frame().place_of(point.x), schedule_.sweep());
      }
      if (!(probe.best().rank < before) || probe.best().x == point.x) break;
      Point moved = settle(probe.best());
      const bool goes_on = standings_.is_worth_pursuing(moved, point);
      if (is_better(moved, point)) point = std::move(moved);
      if (!goes_on) break;
    }
    return point;
  }

  // A gradient stalls at a kink. If nothing has confirmed the best point, a small shaped swarm
  // starts on it.
  void polish_kinks() {
    constexpr double kFirstStep = 1e-3;
    const bool is_wanted = plan_.polish && !is_plain() && parts_.kink_polish;
    if (!std::exchange(may_rest_on_kink_, false) || !is_wanted) return;
    if (standings_.rival() <= plan_.stop.target) return;
    Probe probe = make_probe(false, kUnlimited, true);
    const int dimensions = probe.frame().dimensions();
    if (dimensions == 0 || dimensions > Ellipsoid::kMostToTurn) return;
    {
      const HostPhase phase(polish_ms_);
      Draws draws(~plan_.seed, schedule_.ledger().searches);
      fly_shaped_swarm(
          probe, draws,
          {probe.frame().place_of(standings_.best().x), kFirstStep,
           2 * schedule_.fewest_shaped_particles(), parts_.memory, infinity<double>()});
    }
    if (probe.best().x.empty()) return;
    if (standings_.enter(settle(probe.best())) == Standing::better) schedule_.forget_agreement();
  }

  // Polishes a point as far as the job allows, and costs it.
  Point settle(const Found& found) {
    const HostPhase phase(polish_ms_);
    if (landscape_.is_opaque) {
      Found end = blind_polish(landscape_, meter_, found, polish_allowance(), standings_.rival());
      return {std::move(end.x), end.rank, std::isfinite(end.rank) ? 0 : infinity<double>()};
    }
    const auto give_up = [&] { return meter_.outside_stop(true) != Stop::running; };
    int used = 0;
    Point point = polish(landscape_, found.x, static_cast<int>(polish_allowance()), give_up, used);
    meter_.evaluations += used;
    return point;
  }

  Outcome outcome(Stop stop) {
    Outcome result = engine_.outcome();
    result.interrupted = stop == Stop::interrupted;
    result.timing.search_ms += host_search_ms_;
    result.timing.polish_ms = polish_ms_;
    result.timing.per_iteration_us =
        1e3 * result.timing.search_ms /
        static_cast<double>(std::max<std::int64_t>(meter_.iterations, 1));
    return result;
  }

  const Landscape& landscape_;
  const Settings& settings_;
  const Plan& plan_;
  StrategyParts parts_;
  Meter meter_;
  Observer relay_;
  Engine engine_;
  Schedule schedule_;
  Standings standings_;
  std::size_t tightness_ = 0;
  bool may_rest_on_kink_ = false;
  double host_search_ms_ = 0;
  double polish_ms_ = 0;
};

}  // namespace

PointResult search_point(const Landscape& landscape, const Settings& settings, const Plan& plan,
                         const StrategyParts& parts, const Observer& observer) {
  return PointSearch(landscape, settings, plan, parts, observer).run();
}

}  // namespace swarmfit
