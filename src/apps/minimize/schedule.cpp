#include "apps/minimize/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "search/budget.hpp"

namespace swarmfit::minimization {
namespace {

// A kind of search that has reached the best cost gets this many times its share.
constexpr double kReward = 3;
// One search shows whether a kind suits the problem, so an untried kind has a large share.
constexpr double kUntriedShare = 3;
// A swarm before a method only has to find a fair starting point.
constexpr int kOpeningIterations = 3;

// A run is certain once so many searches agree, and they are this share of all. A user who has set
// a budget wants more evidence.
constexpr int kAgreementNeeded = 10;
constexpr int kAgreementNeededUnderABudget = 40;
constexpr double kShareNeeded = 0.75;
// Fewer will do for a best cost that has lasted for this share of the patience.
constexpr int kAgreementForALastingBest = 3;
constexpr double kLasting = 1.0 / 3;

// Plain restarts learn nothing from each other, so their rounds are limited only by memory.
constexpr std::size_t kWidestPlainRound = 4096;
constexpr std::size_t kMostCoordinatesInARound = 1 << 24;

// About half a second on one thread.
constexpr double kOperationsInAHeavyJob = 2e9;

// Of one evaluation in CMA-ES.
double operations_for(const Setup& setup) {
  const double n = setup.dimensions();
  return setup.point_work() + 30 * n + (n <= Covariance::kMostFullDimensions ? n * n : 0);
}

// Enough for a few large runs of CMA-ES, unless those would take more than a second or two.
double patience_for(const Setup& setup) {
  constexpr double kMostOperations = 4e9;
  const double n = setup.dimensions();
  const double affordable = kMostOperations / operations_for(setup);
  const double least = 1e6 / (n + 50);
  return std::min(1e5 + 2e4 * n, std::max(affordable, least));
}

// Under a budget all evaluations are alike. Otherwise time counts, and a back end moves a whole
// swarm in about the time that the host takes for a few points.
double swarm_price_for(const Setup& setup) {
  constexpr double kPointsForASwarm = 8;
  if (setup.plan.evaluations || setup.objective->is_black_box) return 1;
  return std::min(kPointsForASwarm / setup.plan.particles, 1.0);
}

}  // namespace

Schedule::Schedule(const Setup& setup)
    : setup_(setup),
      plan_(setup.plan),
      has_wide_axis_(!setup.without.magnitudes &&
                     std::ranges::any_of(setup.objective->axes, spans_magnitudes)),
      is_loose_(
          plan_.polish && !setup.is_plain() &&
          std::ranges::any_of(setup.objective->constraints, &Objective::Constraint::is_equality)),
      swarm_price_(swarm_price_for(setup)),
      patience_(patience_for(setup)),
      weight_(std::min(whole_work() * operations_for(setup) / kOperationsInAHeavyJob, 1.0)) {}

int Schedule::agreement_needed() const {
  if (!is_open_ended()) return kAgreementNeeded;
  const bool never_stalls = setup_.settings.stop.stall == kStallOff;
  return never_stalls ? std::numeric_limits<int>::max() : kAgreementNeededUnderABudget;
}

bool Schedule::is_finished(const Effort& effort) const {
  if (const auto& restarts = setup_.settings.swarm.restarts) return effort.searches > *restarts;
  if (effort.agreeing >= agreement_needed() && effort.agreeing >= kShareNeeded * effort.searches) {
    return true;
  }
  const bool has_lasted = effort.agreeing >= kAgreementForALastingBest &&
                          effort.work >= effort.work_to_best + kLasting * patience_;
  return !is_open_ended() && (has_lasted || effort.work >= patience_);
}

bool Schedule::wants_another(const Effort& effort, double owed) const {
  if (effort.planned == std::numeric_limits<int>::max()) return false;
  if (const auto& restarts = setup_.settings.swarm.restarts) return effort.planned <= *restarts;
  return !is_finished(effort) && (is_open_ended() || effort.work + owed < patience_);
}

double Schedule::share_done(int searches, double work) const {
  const double of_budget = plan_.evaluations ? work / static_cast<double>(*plan_.evaluations) : 0;
  if (const auto& restarts = setup_.settings.swarm.restarts) {
    return std::max(searches / (*restarts + 1.0), of_budget);
  }
  return is_open_ended() ? of_budget : work / patience_;
}

// Each round ends with idle threads, so rounds should be few and wide. But a round learns nothing
// from itself and always runs to its end, so it stops about where the run might.
RoundSize Schedule::round_size(const Effort& effort) const {
  // A black box is called from one thread, and may as well learn from each search.
  if (setup_.objective->is_black_box) return {1, infinity<double>()};
  const std::size_t widest = std::min(setup_.is_plain() ? kWidestPlainRound : kWidestRound,
                                      kMostCoordinatesInARound / setup_.objective->axes.size() + 1);
  // Any search may reach a target, and the first few show which looseness suits the equalities.
  const bool is_cautious = !std::isnan(plan_.stop.target) || is_loose_;
  double searches = is_cautious ? std::max(effort.searches, 1)
                                : std::max<double>(4.0 * effort.searches, kAgreementNeeded);
  if (setup_.is_plain() && !is_cautious) searches = infinity<double>();

  auto work = infinity<double>();
  if (!setup_.settings.swarm.restarts) {
    if (effort.searches > 0 && 2 * effort.agreeing >= effort.searches) {
      const double for_share =
          (kShareNeeded * effort.searches - effort.agreeing) / (1 - kShareNeeded);
      const double for_count = agreement_needed() - effort.agreeing;
      searches = std::min(searches, std::max({for_share, for_count, 1.0}));
    }
    // A light job gains little from threads, and so keeps its rounds short to waste nothing.
    const double first = whole_work() * std::max(weight_ / (is_open_ended() ? 8 : 2),
                                                 effort.searches == 0 ? 1.0 / 16 : 0);
    work = std::max(effort.work * std::max(2 * weight_, 0.25), first);
    // The widest round holds only so much, and no one search should outweigh the rest of it.
    if (is_open_ended() && effort.searches > 0) {
      work = std::min(work, static_cast<double>(widest) * effort.work / effort.searches);
    }
    if (!is_open_ended() && effort.agreeing >= kAgreementForALastingBest) {
      work = std::min(work, effort.work_to_best + kLasting * patience_ - effort.work);
    }
  }
  return {static_cast<std::size_t>(std::min(searches, static_cast<double>(widest))), work};
}

// A pause keeps a budget, and keeps the threads from waiting for a search that they cannot help.
// Any other pause only delays a result that might end the run.
bool Schedule::may_pause(const Search& search, const Effort& effort) const {
  if (is_open_ended()) return true;
  return weight_ == 1 && wants_another(effort, 0) &&
         (search.alternates() || search.plan().method == kNoMethod);
}

double Schedule::method_turn(const Search& search, const Effort& effort,
                             const RoundSize& size) const {
  if (!may_pause(search, effort) || is_finished(effort)) return search.likely_method_rest();
  // The first round is narrow, and would otherwise wait for a sweep and two polishes.
  if (effort.searches == 0 && search.alternates()) return 0;
  // No search takes more than half of a round, so that two ranks can share any round.
  return std::min(search.likely_method_rest(), size.work / 3);
}

std::int64_t Schedule::longest_search() const {
  return is_open_ended() ? kUnlimited : static_cast<std::int64_t>(patience_);
}

double Schedule::work_of(const Tally& tally) const {
  return swarm_price_ * static_cast<double>(tally.swarm) +
         static_cast<double>(tally.method + tally.polish);
}

double Schedule::likely_polish() const {
  // Before any has ended, it assumes a quarter of the most.
  return polished_ > 0 ? polish_evaluations_ / polished_ : setup_.longest_polish() / 4.0;
}

MethodSize Schedule::size_of(int method, std::int64_t evaluations) const {
  if (method == kNoMethod) return {};
  // With a wide axis, each size is tried both by magnitude and evenly.
  const int turn = account(method).searches / (has_wide_axis_ ? 2 : 1);
  return Methods::kTraits.at(method).size({setup_.dimensions(), turn,
                                           static_cast<double>(evaluations),
                                           setup_.settings.swarm.particles});
}

// How far a kind of search would be ahead of its share after one more. The least goes next, so
// cheap searches come first, and an easy problem is over before a costly one starts.
double Schedule::lead_of(int method, std::int64_t evaluations) const {
  const Account& past = account(method);
  const MethodSize size = size_of(method, evaluations);
  double share = 1;
  if (method != kNoMethod) {
    const MethodTraits& traits = Methods::kTraits.at(method);
    const bool is_left_out = std::ranges::count(setup_.without.methods, traits.name) > 0;
    if (is_left_out || size.least_evaluations > static_cast<double>(evaluations)) {
      return infinity<double>();
    }
    share = traits.share;
  }
  if (past.searches == 0) return size.likely_evaluations / kUntriedShare;
  return (past.work + past.work / past.searches) / (past.has_best ? kReward * share : share);
}

// A method's searches grow, and one may end the run. So its work at most doubles before the results
// are in.
bool Schedule::is_premature(const SearchPlan& plan) const {
  const Account& past = account(plan.method);
  return !is_open_ended() && !setup_.settings.swarm.restarts && plan.method != kNoMethod &&
         past.unfinished > 0 && past.work + plan.likely_method_evaluations > 2 * past.finished_work;
}

SearchPlan Schedule::propose(Uint32 number, std::int64_t evaluations_left) const {
  const std::int64_t evaluations = std::min(evaluations_left, longest_search());
  SearchPlan plan{.number = number, .looseness = is_loose_ ? kLoosenesses.at(next_band()) : 0};
  const bool has_methods = !setup_.is_plain() && number > 0 && setup_.dimensions() > 0;
  for (int method = 0; has_methods && method < std::ssize(Methods::kTraits); ++method) {
    if (lead_of(method, evaluations) < lead_of(plan.method, evaluations)) plan.method = method;
  }
  if (!setup_.without.swarm_moves) {
    plan.swarm_iterations = plan.method == kNoMethod
                                ? lone_swarm_iterations()
                                : std::min(kOpeningIterations, plan_.iterations / 2);
  }
  if (plan.method == kNoMethod) return plan;
  const MethodSize size = size_of(plan.method, evaluations);
  plan.population = size.population;
  plan.likely_method_evaluations =
      std::min(size.likely_evaluations, static_cast<double>(evaluations));
  plan.by_magnitude = has_wide_axis_ && account(plan.method).searches % 2 == 0;
  if (setup_.settings.swarm.iterations) {
    plan.method_iterations = plan_.iterations - plan.swarm_iterations;
  }
  return plan;
}

SearchPlan Schedule::kink_polish(Uint32 number) const {
  const int population = 2 * Cmaes::default_population(setup_.dimensions());
  const MethodSize size = Cmaes::size({setup_.dimensions(), 0, 0, population});
  return {.number = number,
          .looseness = is_loose_ ? kLoosenesses.at(next_band()) : 0,
          .method = kCmaes,
          .population = population,
          .likely_method_evaluations = size.likely_evaluations,
          .is_kink_polish = true};
}

// Short flights leave the polish many different basins, and long ones cross ripples. Their lengths
// follow the marks of a ruler, 1 2 1 4 1 2 1 8, which gives each length the same work.
int Schedule::lone_swarm_iterations() const {
  constexpr double kUnit = 25;
  constexpr double kUnitUnderABudget = 3;
  const SwarmSettings& wishes = setup_.settings.swarm;
  // A learning rule, or an inertia that falls, does its work only over a whole flight.
  const bool is_slow = !plan_.motion.has_one_guide() || plan_.motion.inertia_slope != 0;
  if (wishes.iterations || is_slow) return plan_.iterations;
  // Without a budget, the first flight is a long one.
  const unsigned mark = account(kNoMethod).searches + (plan_.evaluations ? 1U : 8U);
  double iterations =
      std::ldexp(plan_.evaluations ? kUnitUnderABudget : kUnit, std::countr_zero(mark));
  // A whole round waits for its longest flight, so a costly objective does without the longest.
  if (weight_ == 1 && plan_.polish) iterations = std::min(iterations, 2 * kUnit);
  if (wishes.restarts) {
    // A few searches must each be thorough.
    const double fair = plan_.evaluations ? static_cast<double>(*plan_.evaluations) /
                                                (*wishes.restarts + 1.0) / plan_.particles
                                          : plan_.iterations;
    iterations = std::max(iterations, fair / 2);
  }
  return static_cast<int>(std::min<double>(iterations, plan_.iterations));
}

// The searches keep to one looseness for as long as it is likely to serve, and then try the next.
std::size_t Schedule::next_band() const {
  const Band& band = bands_.at(band_);
  const double failure_rate = band.failures / std::max<double>(band.searches, 1);
  return (band_ + (band_distrust_ + failure_rate >= 1 ? 1 : 0)) % bands_.size();
}

void Schedule::start(Search& search) {
  const SearchPlan& plan = search.plan();
  if (plan.is_kink_polish) return;
  const Band& band = bands_.at(band_);
  const bool stays = next_band() == band_;
  band_ = next_band();
  band_distrust_ = stays ? band_distrust_ + band.failures / std::max<double>(band.searches, 1) : 0;

  search.charged = work_of({.swarm = search::swarm_evaluations(plan_, plan.swarm_iterations)}) +
                   plan.likely_method_evaluations + likely_polish();
  Account& own = accounts_.at(plan.method + 1);
  ++own.searches;
  ++own.unfinished;
  own.work += search.charged;
}

void Schedule::charge(Search& search) {
  const double work = work_of(search.spent());
  if (search.stage() != Search::Stage::done && work < search.charged) return;
  accounts_.at(search.plan().method + 1).work += work - std::exchange(search.charged, work);
}

void Schedule::judge(const Search& search, const Solution& found, bool is_better, bool agrees) {
  // A polish that ends this much above the swarm's fitness shows that the looseness misled it.
  constexpr double kMisled = 0.05;
  for (Account& each : accounts_) each.has_best = each.has_best && !is_better;
  Account& own = accounts_.at(search.plan().method + 1);
  own.has_best = own.has_best || is_better || agrees;
  own.finished_work += search.charged;
  --own.unfinished;
  ++polished_;
  polish_evaluations_ += static_cast<double>(search.spent().polish);
  Band& band =
      bands_.at(std::ranges::find(kLoosenesses, search.plan().looseness) - kLoosenesses.begin());
  ++band.searches;
  if (!found.is_feasible() ||
      found.cost - search.swarm_fitness() > kMisled * std::abs(found.cost)) {
    ++band.failures;
  }
}

}  // namespace swarmfit::minimization
