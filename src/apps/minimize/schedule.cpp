#include "apps/minimize/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "apps/minimize/ellipsoid.hpp"

namespace swarmfit::minimization {
namespace {

// Of the effort, for each sequel. A kind of search that has reached the best cost gets more.
constexpr std::array kShares{1.0, 3.0, 0.5};
constexpr double kReward = 3;

constexpr int kOpeningIterations = 3;
constexpr double kMostHostElements = 4e6;

// About as many as one takes to settle.
double shaped_iterations(int dimensions) { return 40.0 + 8 * dimensions; }

// Enough for a few large shaped swarms, unless they would take more than a second or two.
double patience_for(const Plan& plan, double dimensions) {
  constexpr double kMostWork = 4e9;
  const double turning = dimensions <= Ellipsoid::kMostToTurn ? square(dimensions) : 0;
  const double work = plan.iteration_work() / plan.particles + 30 * dimensions + turning;
  return std::min(1e5 + 2e4 * dimensions, std::max(kMostWork / work, 1e6 / (dimensions + 50)));
}

// Under a budget all evaluations are alike. Otherwise time counts, and a back end flies a whole
// swarm in about the time that the host takes for a few particles.
double textbook_price_for(const Landscape& landscape, const Plan& plan) {
  return plan.evaluations || landscape.is_opaque ? 1 : std::min(8.0 / plan.particles, 1.0);
}

}  // namespace

Schedule::Schedule(const Landscape& landscape, const Settings& settings, const Plan& plan,
                   const StrategyParts& parts)
    : settings_(settings),
      plan_(plan),
      parts_(parts),
      dimensions_(Frame(landscape.axes, false).dimensions()),
      has_wide_axis_(parts.magnitudes && std::ranges::any_of(landscape.axes, spans_magnitudes)),
      has_equalities_(
          std::ranges::any_of(landscape.constraints, &Landscape::Constraint::is_equality)),
      textbook_price_(textbook_price_for(landscape, plan)),
      patience_(patience_for(plan, dimensions_)) {}

bool Schedule::is_finished() const {
  if (settings_.swarm.restarts) return ledger_.searches > *settings_.swarm.restarts;
  const bool is_certain = ledger_.agreeing >= (is_open_ended() ? 40 : 10) &&
                          ledger_.agreeing >= 0.75 * ledger_.searches;
  if (!is_open_ended()) {
    const bool has_lasted = ledger_.agreeing >= 3 && effort() - ledger_.found_at >= patience_ / 3;
    return is_certain || has_lasted || effort() >= patience_;
  }
  return (is_certain && settings_.stop.stall != kStallOff) ||
         ledger_.searches == std::numeric_limits<int>::max();
}

double Schedule::share_done() const {
  if (settings_.swarm.restarts) return ledger_.searches / (*settings_.swarm.restarts + 1.0);
  return is_open_ended() ? 0 : effort() / patience_;
}

// The kind that would be least ahead of its share after one more search. So cheap searches come
// first, and an easy problem is over before a costly one starts.
Search Schedule::next(std::int64_t evaluations_left) const {
  const std::int64_t allowance = std::min(evaluations_left, search_allowance());
  const auto lead_of = [&](Sequel sequel) {
    const double share = share_of(sequel, allowance);
    if (share == 0) return infinity<double>();
    return (account(sequel).effort + likely_effort(sequel, allowance)) / share;
  };
  const Sequel sequel =
      std::ranges::min({Sequel::none, Sequel::shaped, Sequel::coordinates}, {}, lead_of);
  const int opening = std::min(kOpeningIterations, plan_.iterations / 2);
  const int iterations = sequel == Sequel::none ? textbook_iterations() : opening;
  const int turn = account(sequel).searches;
  Search search{.sequel = sequel,
                .number = (static_cast<Uint32>(sequel) << 30U) + turn,
                .textbook_iterations = parts_.textbook_moves ? iterations : 0};
  if (sequel == Sequel::none) return search;
  search.host_iterations = settings_.swarm.iterations
                               ? plan_.iterations - search.textbook_iterations
                               : std::numeric_limits<std::int64_t>::max();
  if (sequel == Sequel::shaped) search.particles = shaped_particles(allowance);
  search.by_magnitude = has_wide_axis_ && turn % 2 == 0;
  return search;
}

std::pair<std::int64_t, std::int64_t> Schedule::likely_evaluations(const Search& search) const {
  const std::int64_t textbook = (search.textbook_iterations + std::int64_t{1}) * plan_.particles;
  if (search.sequel == Sequel::none) return {textbook, 0};
  const double other = search.sequel == Sequel::shaped
                           ? shaped_iterations(dimensions_) * search.particles
                           : likely_effort(search.sequel, search_allowance());
  return {textbook, std::min(static_cast<std::int64_t>(other), search_allowance())};
}

double Schedule::effort_of(std::int64_t textbook_evaluations,
                           std::int64_t other_evaluations) const {
  return textbook_price_ * static_cast<double>(textbook_evaluations) +
         static_cast<double>(other_evaluations);
}

std::int64_t Schedule::search_allowance() const {
  return is_open_ended() ? std::numeric_limits<std::int64_t>::max()
                         : static_cast<std::int64_t>(patience_);
}

Sweep Schedule::sweep() const {
  return {std::clamp(settings_.swarm.particles.value_or(16), 3, 256)};
}

int Schedule::fewest_shaped_particles() const {
  return 4 + static_cast<int>(3 * std::log(std::max(dimensions_, 1)));
}

void Schedule::record(Sequel sequel, std::int64_t textbook_evaluations,
                      std::int64_t other_evaluations, Standing standing) {
  if (standing == Standing::better) {
    ledger_.agreeing = 0;
    for (Ledger::Account& other : ledger_.accounts) other.has_best = false;
  }
  Ledger::Account& own = ledger_.accounts.at(static_cast<std::size_t>(sequel));
  ++ledger_.searches;
  ++own.searches;
  own.effort += effort_of(textbook_evaluations, other_evaluations);
  if (standing == Standing::better) ledger_.found_at = effort();
  if (standing == Standing::worse) return;
  ++ledger_.agreeing;
  own.has_best = true;
}

const Ledger::Account& Schedule::account(Sequel sequel) const {
  return ledger_.accounts.at(static_cast<std::size_t>(sequel));
}

double Schedule::effort() const {
  double sum = 0;
  for (const Ledger::Account& each : ledger_.accounts) sum += each.effort;
  return sum;
}

double Schedule::share_of(Sequel sequel, std::int64_t allowance) const {
  if (sequel != Sequel::none) {
    const bool is_wanted =
        sequel == Sequel::shaped ? parts_.shaped_swarms : parts_.coordinate_swarms;
    const std::int64_t least = sequel == Sequel::shaped ? 20 * shaped_particles(allowance)
                                                        : sweep().evaluations(dimensions_);
    const bool is_textbook_only =
        settings_.swarm.strategy == Strategy::plain || ledger_.searches == 0 || dimensions_ == 0;
    if (is_textbook_only || !is_wanted || least > allowance) return 0;
  }
  // One trial shows whether a kind suits the problem, so that comes early.
  if (account(sequel).searches == 0) return std::ranges::max(kShares);
  return kShares.at(static_cast<std::size_t>(sequel)) * (account(sequel).has_best ? kReward : 1);
}

double Schedule::likely_effort(Sequel sequel, std::int64_t allowance) const {
  const Ledger::Account& past = account(sequel);
  if (past.searches > 0) return past.effort / past.searches;
  if (sequel == Sequel::coordinates) return static_cast<double>(sweep().evaluations(dimensions_));
  return sequel == Sequel::shaped ? shaped_iterations(dimensions_) * shaped_particles(allowance)
                                  : 0;
}

// Short flights leave the polish many different basins, and long ones cross ripples. Their lengths
// follow the marks of a ruler, 1 2 1 4 1 2 1 8, which gives each length the same effort.
int Schedule::textbook_iterations() const {
  // A learning rule, or an inertia that falls, does its work only over a whole flight.
  const bool is_slow = !plan_.motion.has_one_guide() || plan_.motion.inertia_slope != 0;
  if (settings_.swarm.iterations || is_slow) return plan_.iterations;
  const unsigned turn = account(Sequel::none).searches + (plan_.evaluations ? 1U : 8U);
  double iterations = std::ldexp(plan_.evaluations ? 3 : 25, std::countr_zero(turn));
  if (settings_.swarm.restarts) {
    // A few searches must each be thorough.
    const double fair = plan_.evaluations ? static_cast<double>(*plan_.evaluations) /
                                                (*settings_.swarm.restarts + 1.0) / plan_.particles
                                          : plan_.iterations;
    iterations = std::max(iterations, fair / 2);
  }
  return static_cast<int>(std::min<double>(iterations, plan_.iterations));
}

// Each is larger than the last, and so sees through deeper ripples, until they start small again.
int Schedule::shaped_particles(std::int64_t allowance) const {
  const double most = std::clamp(kMostHostElements / std::max(dimensions_, 1), 8.0, 4096.0);
  if (settings_.swarm.particles)
    return static_cast<int>(std::clamp<double>(plan_.particles, 4, most));
  constexpr int kSizes = 6;
  const int turn = account(Sequel::shaped).searches / (has_wide_axis_ ? 2 : 1) % kSizes;
  const double wanted = 4 * fewest_shaped_particles() * std::pow(2.5, turn);
  const double affordable = static_cast<double>(allowance) / (40 + 6 * dimensions_);
  return static_cast<int>(
      std::min(std::max<double>(std::min(wanted, affordable), fewest_shaped_particles()), most));
}

}  // namespace swarmfit::minimization
