#include "apps/minimize/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "apps/minimize/agreement.hpp"
#include "search/budget.hpp"

namespace swarmfit::minimization {
namespace {

// A kind of search that has reached the best cost gets this many times its share.
constexpr double kReward = 3;
// One search shows whether a kind suits the problem, so an untried kind has a large share.
constexpr double kUntriedShare = 3;
// If only swarms of minima have reached it, the problem has very many minima. They then get nearly
// all the effort, and the run lasts longer.
constexpr double kRewardForMinima = 30;
constexpr double kPatienceForMinima = 5;
// The work of one of their gradients in float32, where an evaluation on the host has 1.
constexpr double kGradientOnCpu = 1.0 / 8;
constexpr double kGradientOnGpu = kGradientOnCpu / 256;
// One thread does these in about the time that a GPU takes to start.
constexpr double kOperationsWorthAGpu = 1e10;
// A swarm before a method only has to find a fair starting point.
constexpr int kOpeningIterations = 3;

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
      has_wide_axis_(std::ranges::any_of(setup.objective->axes, spans_magnitudes)),
      is_loose_(
          plan_.polish && !setup.is_plain() &&
          std::ranges::any_of(setup.objective->constraints, &Objective::Constraint::is_equality)),
      swarm_price_(swarm_price_for(setup)),
      usual_patience_(patience_for(setup)),
      weight_(
          std::min((plan_.evaluations ? static_cast<double>(*plan_.evaluations) : usual_patience_) *
                       operations_for(setup) / kOperationsInAHeavyJob,
                   1.0)) {}

// A heavy job that ends only by its own judgement.
bool Schedule::runs_its_course() const {
  return weight_ == 1 && !is_open_ended() && !setup_.settings.swarm.restarts &&
         std::isnan(plan_.stop.target);
}

int Schedule::agreement_needed() const {
  if (!is_open_ended()) return kAgreementNeeded;
  const bool never_stalls = setup_.settings.stop.stall == kStallOff;
  return never_stalls ? std::numeric_limits<int>::max() : kAgreementNeededUnderABudget;
}

// A costly job can pass its limit with one or two searches. It goes on until they agree, or until a
// swarm of minima has had its turn, provided that a device has time for one.
bool Schedule::is_at_limit(const Effort& effort, double owed) const {
  if (effort.work + owed < patience()) return false;
  const bool is_in_doubt = effort.searches == 1 || effort.agreeing < effort.searches;
  if (!setup_.minima || !is_in_doubt || account(kMinima).searches > 0) return true;
  return std::isinf(candidate(kMinima, gradient_offer(kUnlimited), kUnlimited).lead);
}

bool Schedule::is_finished(const Effort& effort) const {
  if (const auto& restarts = setup_.settings.swarm.restarts) return effort.searches > *restarts;
  if (is_proven_) return true;
  // Searches that round their integers often agree on a wrong pattern.
  const Account& trees = account(kBranching);
  if (trees.searches > 0 && trees.searches == trees.unfinished) return false;
  if (effort.agreeing >= agreement_needed() && effort.agreeing >= kShareNeeded * effort.searches) {
    return true;
  }
  const bool has_lasted = effort.agreeing >= kAgreementForALastingBest &&
                          effort.work >= effort.work_to_best + kLasting * usual_patience_;
  return !is_open_ended() && (has_lasted || is_at_limit(effort, 0));
}

bool Schedule::is_confirmed(int agreeing) const {
  return is_proven_ || agreeing >= kAgreementForALastingBest;
}

bool Schedule::wants_another(const Effort& effort, double owed) const {
  if (effort.planned == std::numeric_limits<int>::max()) return false;
  if (const auto& restarts = setup_.settings.swarm.restarts) return effort.planned <= *restarts;
  return !is_finished(effort) && (is_open_ended() || !is_at_limit(effort, owed));
}

double Schedule::share_done(int searches, double work) const {
  const double of_budget = plan_.evaluations ? work / static_cast<double>(*plan_.evaluations) : 0;
  if (const auto& restarts = setup_.settings.swarm.restarts) {
    return std::max(searches / (*restarts + 1.0), of_budget);
  }
  return is_open_ended() ? of_budget : work / patience();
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
    const double first =
        whole_work() * std::max(weight_ / (is_open_ended() || setup_.minima ? 8 : 2),
                                effort.searches == 0 ? 1.0 / 16 : 0);
    work = std::max(effort.work * std::max(2 * weight_, 0.25), first);
    // The widest round holds only so much, and no one search should outweigh the rest of it.
    if (is_open_ended() && effort.searches > 0) {
      work = std::min(work, static_cast<double>(widest) * effort.work / effort.searches);
    }
    if (!is_open_ended() && effort.agreeing >= kAgreementForALastingBest) {
      work = std::min(work, effort.work_to_best + kLasting * usual_patience_ - effort.work);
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
  return std::min(search.likely_method_rest(), size.work / 3 / search.plan().method_price);
}

// The most evaluations that one search may spend before its polish. A swarm of minima could use up
// any budget, so it gets only a part of one until it has proved itself.
std::int64_t Schedule::longest_search(const SearchPlan& plan) const {
  constexpr int kTrialsInABudget = 16;
  if (plan.method == kMinima && plan_.evaluations && !account(kMinima).has_best) {
    return *plan_.evaluations / kTrialsInABudget;
  }
  return is_open_ended() ? kUnlimited
                         : static_cast<std::int64_t>(usual_patience_ / plan.method_price);
}

double Schedule::work_of(const SearchPlan& plan, const Tally& tally) const {
  return swarm_price_ * static_cast<double>(tally.swarm) +
         plan.method_price * static_cast<double>(tally.method) + static_cast<double>(tally.polish);
}

double Schedule::likely_polish() const {
  // Before any has ended, it assumes a quarter of the most.
  return polished_ > 0 ? polish_evaluations_ / polished_ : setup_.longest_polish() / 4.0;
}

// A run that has begun with a swarm of minima gives it the benefit of the doubt.
bool Schedule::minima_lead() const {
  const Account& own = account(kMinima);
  if (own.searches == own.unfinished) return own.searches > 0;
  return own.has_best && std::ranges::count_if(accounts_, &Account::has_best) == 1;
}

// The work after which a run without a budget ends. Swarms of minima that lose take nothing from
// the other searches.
double Schedule::patience() const {
  return minima_lead() ? kPatienceForMinima * usual_patience_
                       : usual_patience_ + account(kMinima).work;
}

// Under a budget all evaluations are alike. Otherwise the price follows the time.
double Schedule::price_of(const GradientOffer& gradient) const {
  if (gradient.work == 0 || plan_.evaluations) return 1;
  return (gradient.is_float32 ? 1 : 2) * (gradient.on_gpu ? kGradientOnGpu : kGradientOnCpu);
}

GradientOffer Schedule::gradient_offer(std::int64_t evaluations_left) const {
  const Account& past = account(kMinima);
  const bool has_lost = past.searches > past.unfinished && !past.has_best;
  // Every other try after a loss is in float64, in case the precision was at fault.
  const bool doubts_float32 = has_lost && past.searches / 2 % 2 == 1;
  const GradientOffer here = setup_.minima->offer(false, doubts_float32);
  const Candidate next = candidate(kMinima, here, evaluations_left);
  // Without a budget, only a costly problem leaves the CPU no time for a swarm.
  const bool is_long =
      (std::isinf(next.lead) && !plan_.evaluations && here.work > 0) ||
      minima_operations_ + next.plan.likely_method_evaluations * here.work >= kOperationsWorthAGpu;
  return is_long ? setup_.minima->offer(true, doubts_float32) : here;
}

// They wait for the first swarm of minima to end, in case that reaches the target or the deadline.
bool Schedule::are_first_tries_due() const {
  const Account& minima = account(kMinima);
  return minima.finished_work > 0 || (minima.searches > 0 && runs_its_course());
}

// A swarm on the CPU has only a few SIMD packs. One that ran on past the end of a heavy job would
// keep most threads waiting.
bool Schedule::is_too_late(const SearchPlan& plan) const {
  if (plan.method != kMinima || plan.gradient.on_gpu || !runs_its_course()) return false;
  double left = patience();
  for (const Account& each : accounts_) left -= each.work;
  return account(kMinima).finished_work > 0 &&
         plan.method_price * plan.likely_method_evaluations > 2 * left;
}

// The kind with the least lead goes next. So cheap searches come first, and an easy problem is over
// before a costly one starts.
Schedule::Candidate Schedule::candidate(int method, const GradientOffer& gradient,
                                        std::int64_t evaluations_left) const {
  const Account& past = account(method);
  SearchPlan plan{.method = method};
  double share = 1;
  if (method != kNoMethod) {
    const MethodTraits& traits = Methods::kTraits.at(method);
    if (method == kMinima) plan.gradient = gradient;
    if (method == kBranching && setup_.relaxed) plan.gradient = setup_.relaxed->offer();
    plan.method_price = price_of(plan.gradient);
    // With a wide axis, each size is tried both by magnitude and evenly.
    const bool tries_magnitudes = has_wide_axis_ && plan.gradient.work == 0;
    const int turn = past.searches / (tries_magnitudes ? 2 : 1);
    plan.by_magnitude = tries_magnitudes && past.searches % 2 == 0;
    const auto most = static_cast<double>(std::min(evaluations_left, longest_search(plan)));
    const MethodSize size = traits.size(
        {setup_.dimensions(), turn, most, setup_.settings.swarm.particles, plan.gradient});
    const bool is_left_out = std::ranges::count(setup_.without.methods, traits.name) > 0;
    if (is_left_out || size.least_evaluations > most) return {plan, infinity<double>()};
    plan.population = size.population;
    plan.method_batch = size.batch;
    plan.likely_method_evaluations = std::min(size.likely_evaluations, most);
    share = traits.share;
  }
  if (method == kBranching && past.searches == 0) return {plan, -3};
  // A swarm of minima goes first until one has ended, unless another kind is owed its first try.
  if (method == kMinima && past.finished_work == 0) return {plan, -1};
  if (past.searches == 0) {
    return {plan, are_first_tries_due() ? -2 : plan.likely_method_evaluations / kUntriedShare};
  }
  if (past.has_best) share *= method == kMinima && minima_lead() ? kRewardForMinima : kReward;
  return {plan, (past.work + past.work / past.searches) / share};
}

// Swarms of minima are long, so only their number is limited. What the run needs in any case is
// better done now, beside other work, than in a round of its own.
bool Schedule::joins_a_full_round(const SearchPlan& plan) const {
  if (plan.method == kMinima) return true;
  if (plan.method == kBranching && account(kBranching).searches == 0) return true;
  return runs_its_course() && account(plan.method).searches == 0 && are_first_tries_due();
}

// A method's searches grow, and one may end the run. So its work at most doubles before the results
// are in. One swarm of minima fills a GPU, and a few keep many threads or ranks busy.
bool Schedule::is_premature(const SearchPlan& plan) const {
  const Account& past = account(plan.method);
  if (plan.method == kMinima) {
    constexpr double kSwarmsOfAHeavyJob = 4;
    return past.unfinished >= (plan.gradient.on_gpu ? 1 : weight_ * kSwarmsOfAHeavyJob);
  }
  return !is_open_ended() && !setup_.settings.swarm.restarts && plan.method != kNoMethod &&
         past.unfinished > 0 && past.work + plan.likely_method_evaluations > 2 * past.finished_work;
}

SearchPlan Schedule::propose(const Effort& effort, std::int64_t evaluations_left) const {
  // While all searches agree, there is no need for a swarm of minima.
  const bool is_hard = setup_.minima && effort.agreeing < effort.searches;
  const GradientOffer gradient = is_hard ? gradient_offer(evaluations_left) : GradientOffer();
  Candidate next = candidate(kNoMethod, gradient, evaluations_left);
  const bool has_methods = !setup_.is_plain() && effort.planned > 0 && setup_.dimensions() > 0;
  for (int method = 0; has_methods && method < std::ssize(Methods::kTraits); ++method) {
    const Candidate other = candidate(method, gradient, evaluations_left);
    if (other.lead < next.lead && !is_too_late(other.plan)) next = other;
  }

  SearchPlan& plan = next.plan;
  plan.number = effort.planned;
  plan.most_evaluations = longest_search(plan);
  plan.looseness = is_loose_ && plan.gradient.work == 0 ? kLoosenesses.at(next_band()) : 0;
  plan.swarm_iterations = plan.method == kNoMethod
                              ? lone_swarm_iterations()
                              : std::min(kOpeningIterations, plan_.iterations / 2);
  if (plan.method != kNoMethod && setup_.settings.swarm.iterations) {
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
          .most_evaluations = longest_search({}),
          .method_batch = population,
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

  search.charged =
      work_of(plan, {.swarm = search::swarm_evaluations(plan_, plan.swarm_iterations)}) +
      search.likely_method_work() + likely_polish();
  Account& own = accounts_.at(plan.method + 1);
  ++own.searches;
  ++own.unfinished;
  own.work += search.charged;
}

void Schedule::charge(Search& search) {
  if (search.plan().method == kMinima) {
    minima_operations_ += search.plan().gradient.work *
                          static_cast<double>(search.spent().method - search.recorded.method);
  }
  const double work = work_of(search.plan(), search.spent());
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
  is_proven_ = is_proven_ || (search.is_exhaustive() && (is_better || agrees));
  if (search.descends()) return;
  Band& band =
      bands_.at(std::ranges::find(kLoosenesses, search.plan().looseness) - kLoosenesses.begin());
  ++band.searches;
  if (!found.is_feasible() ||
      found.cost - search.swarm_fitness() > kMisled * std::abs(found.cost)) {
    ++band.failures;
  }
}

}  // namespace swarmfit::minimization
