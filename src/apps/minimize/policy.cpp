#include "apps/minimize/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/bytes.hpp"

namespace swarmfit::minimization {
namespace {

// Raise it whenever the saved state of the policy, the schedule, a search or the polish changes.
constexpr int kRevision = 3;

// An allowance is this many times the likely need, so that most searches end in their first round.
constexpr double kSlack = 1.5;

// Searches that differ by this many times the tolerance of agreement still found the same minimum.
constexpr double kSlackToConfirm = 100;

// A snapshot's record of the best point. The coordinates follow.
enum Record : unsigned char { kCost, kViolation, kScale, kPoint };

std::string scratch_tag() {
  std::string tag = fmt::format("search {}", kRevision);
  for (const MethodTraits& method : Methods::kTraits) {
    tag += fmt::format(", {} {}", method.name, method.revision);
  }
  return tag;
}

}  // namespace

Policy::Policy(const Setup& setup, const search::Budget& budget)
    : setup_(setup), budget_(budget), schedule_(setup) {
  // Long flights end near the minimum, and would never show how large the costs are elsewhere. The
  // golden section keeps this point off the symmetries of the box.
  constexpr double kOffCentre = 0.382;
  const Objective& objective = *setup.objective;
  if (objective.is_black_box) return;
  std::vector<double> x(objective.axes.size());
  std::ranges::transform(objective.axes, x.begin(), [](const Axis& axis) {
    return std::lerp(axis.lower, axis.upper, kOffCentre);
  });
  incumbent_.elsewhere = objective.solution_at(std::move(x)).cost;
  note_scale(incumbent_.elsewhere);
}

// Wide bounds make the usual cost huge, and that must not make all small costs agree.
void Policy::note_scale(double fitness) {
  if (!(std::abs(fitness) < setup_.objective->infeasible_fitness)) return;
  incumbent_.scale = std::clamp(std::abs(fitness), incumbent_.scale, 1.0);
}

bool Policy::has_reached_target() const {
  return incumbent_.cost <= setup_.plan.stop.target ||
         (setup_.is_plain() && effort_.stop == Stop::target);
}

bool Policy::must_end() const {
  return effort_.is_settled || has_reached_target() ||
         (effort_.evaluations > 0 && budget_.is_out_of_time());
}

// Some of a budget is kept back for the last polish.
std::int64_t Policy::evaluations_before_polish() const {
  if (!setup_.plan.evaluations) return kUnlimited;
  return *setup_.plan.evaluations - effort_.evaluations -
         search::polish_share(setup_.plan, setup_.usual_polish());
}

void Policy::plan_round(Searches& round) {
  if (must_end()) return;
  const double work = unrecorded_.empty() ? fill_round() : 0;
  round_shares_ = {schedule_.share_done(effort_.searches, effort_.work),
                   schedule_.share_done(effort_.planned, effort_.work + work)};
  round.assign(unrecorded_.begin(), unrecorded_.end());
}

// Returns the work that the round is likely to do.
double Policy::fill_round() {
  Round round{schedule_.round_size(effort_), evaluations_before_polish()};
  // If the budget cannot serve them all, the most promising come first.
  std::ranges::sort(paused_, {}, [](const Search& each) {
    return std::pair(each.fittest().cost, each.plan().number);
  });
  double owed = 0;
  for (Search& search : paused_) {
    const double rest = search.charged - schedule_.work_of(search.plan(), search.spent());
    const bool is_overdue = rest <= 0 && !(search.fittest().cost < incumbent_.cost);
    if (is_overdue && schedule_.is_finished(effort_) && !search.plan().is_kink_polish) {
      search.wind_down(Stop::stall);
    }
    owed += std::max(rest, 0.0);
  }
  while (!paused_.empty() && admit(paused_.front(), round)) paused_.pop_front();

  // A gradient stalls at a kink. CMA-ES would have passed it, so the polish of kinks waits until
  // that has had its turn, or until the run is about to end.
  const bool has_had_turn =
      std::exchange(has_seen_cmaes_end_, false) || schedule_.is_finished(effort_);
  if (may_rest_on_kink_ && has_had_turn) {
    // Its draws differ from those of every other search.
    Search search(setup_, schedule_.kink_polish(~static_cast<Uint32>(effort_.searches)), best_.x);
    may_rest_on_kink_ = !admit(search, round);
  }

  while (!round.is_closed && unrecorded_.size() < round.size.searches &&
         schedule_.wants_another(effort_, owed)) {
    const std::int64_t left = evaluations_before_polish() - static_cast<std::int64_t>(owed);
    if (effort_.planned > 0 && left < setup_.plan.particles) break;
    Search search(setup_, schedule_.propose(effort_, left));
    const bool is_full = !unrecorded_.empty() && round.work >= round.size.work;
    if (is_full && !schedule_.joins_a_full_round(search.plan())) break;
    if (schedule_.is_premature(search.plan()) || !admit(search, round)) break;
    schedule_.start(unrecorded_.back());
    owed += unrecorded_.back().charged;
    ++effort_.planned;
  }
  // The longest start first, so that the threads and the ranks end together.
  std::ranges::sort(unrecorded_, {}, [](const Search& each) {
    return std::pair(-each.likely_method_work(), each.plan().number);
  });
  return round.work;
}

// Moves the search into the round with an allowance, if there is room for it.
bool Policy::admit(Search& search, Round& round) {
  if (round.is_closed) return false;
  const Tally& spent = search.spent();
  const std::int64_t swarm =
      search.stage() <= Search::Stage::swarm
          ? search::swarm_evaluations(setup_.plan, search.plan().swarm_iterations)
          : 0;
  const double method = schedule_.method_turn(search, effort_, round.size);
  const double polish = std::max(schedule_.likely_polish(), static_cast<double>(spent.polish) / 2);
  // A plain search never pauses, and may polish both its leader and the user's guess.
  const std::int64_t least = swarm + search.plan().method_batch + Polish::kLongestStep +
                             (setup_.is_plain() ? 2 * std::int64_t{setup_.longest_polish()} : 0);
  const std::int64_t wanted =
      setup_.is_plain() || schedule_.may_pause(search, effort_)
          ? least + static_cast<std::int64_t>((search.alternates() ? method : kSlack * method) +
                                              kSlack * polish)
          : kUnlimited / (2 * Schedule::kWidestRound);

  search.incumbent = incumbent_;
  search.allowance = {.before_polish =
                          std::max(swarm, spent.swarm) + search.plan().most_evaluations};
  if (unrecorded_.empty() && (wanted > round.room || setup_.objective->is_black_box)) {
    // It runs alone, to its own end or that of the budget.
    round.is_closed = true;
    search.allowance.before_polish =
        std::min(search.allowance.before_polish, spent.evaluations() + round.room);
    if (const auto& budget = setup_.plan.evaluations) {
      search.allowance.total = spent.evaluations() + *budget - effort_.evaluations;
    }
  } else if (least <= round.room) {
    const std::int64_t granted = std::min(wanted, round.room);
    search.allowance.pause = spent.evaluations() + granted;
    round.room -= granted;
  } else {
    return false;
  }
  round.work += schedule_.work_of(search.plan(), {.swarm = swarm}) +
                search.plan().method_price * method + polish;
  unrecorded_.push_back(std::move(search));
  return true;
}

bool Policy::record(std::span<const Search> /*tasks*/, Searches& results) {
  for (Search& search : results) {
    // How many later searches have run by now depends on the threads, so none of them counts.
    if (has_reached_target()) break;
    unrecorded_.erase(std::ranges::find(unrecorded_, search.plan().number,
                                        [](const Search& each) { return each.plan().number; }));
    take(std::move(search));
  }
  return !must_end();
}

void Policy::take(Search search) {
  const SearchPlan& plan = search.plan();
  effort_.iterations += search.spent().iterations - search.recorded.iterations;
  effort_.evaluations += search.spent().evaluations() - search.recorded.evaluations();
  if (!plan.is_kink_polish) {
    effort_.work +=
        schedule_.work_of(search.plan(), search.spent()) - schedule_.work_of(plan, search.recorded);
    schedule_.charge(search);
  }
  search.recorded = search.spent();
  if (search.stage() != Search::Stage::done) {
    paused_.push_back(std::move(search));
    return;
  }
  const Solution found = search.best(setup_);
  if (found.x.empty()) return;
  note_scale(search.swarm_fitness());
  const bool agrees = incumbent_.agrees_with(found);
  const bool is_better = !agrees && found.is_feasible() && found.beats(best_);
  const bool confirms = incumbent_.agrees_with(found, kSlackToConfirm);
  if (is_better && !confirms) confirming_ = plan.is_kink_polish ? 1 : 0;
  if ((is_better || confirms) && !plan.is_kink_polish) ++confirming_;
  best_.keep_better(found);
  if (best_.is_feasible()) incumbent_.cost = best_.cost;
  if (is_better) effort_.agreeing = 1;
  if (plan.is_kink_polish) return;

  ++effort_.searches;
  effort_.stop = search.stop();
  if (agrees) ++effort_.agreeing;
  if (is_better) effort_.work_to_best = effort_.work;
  schedule_.judge(search, found, is_better, agrees);
  has_seen_cmaes_end_ = has_seen_cmaes_end_ || plan.method == kCmaes;
  if (is_better || agrees) {
    may_rest_on_kink_ = is_better && plan.method != kCmaes && setup_.polishes_kinks();
  }
}

double Policy::share_done(double share_of_round) {
  const double of_work = std::lerp(round_shares_.lower, round_shares_.upper, share_of_round);
  const double share = std::max(of_work, budget_.share_of_time());
  return share_done_ = std::clamp(share, share_done_, 1.0);
}

void Policy::conclude() {
  if (effort_.is_settled) return;
  const Stop reason = reason_to_end();
  std::ranges::move(std::exchange(paused_, {}), std::back_inserter(unrecorded_));
  for (Search& search : std::exchange(unrecorded_, {})) {
    if (reason == Stop::target) break;
    search.cut_short(setup_, reason);
    take(std::move(search));
  }
  effort_.stop = reason;
  effort_.is_settled = true;
}

Doubt Policy::doubt() const {
  if (setup_.objective->is_against_overflow(best_.x)) return Doubt::overflow;
  if (effort_.stop == Stop::target || schedule_.is_confirmed(confirming_)) return Doubt::none;
  const bool is_limited = !setup_.is_plain() && setup_.settings.swarm.restarts;
  return is_limited || is_a_budget(effort_.stop) ? Doubt::cut_short : Doubt::unconfirmed;
}

Stop Policy::reason_to_end() const {
  if (budget_.outside_stop() == Stop::interrupted) return Stop::interrupted;
  if (has_reached_target()) return Stop::target;
  const Settings& settings = setup_.settings;
  if (!schedule_.is_finished(effort_)) {
    const bool is_spent = evaluations_before_polish() < setup_.plan.particles;
    return is_spent || !budget_.is_out_of_time() ? Stop::evaluations : Stop::seconds;
  }
  // A job that sizes its searches is told what ended the last one.
  const bool is_sized = settings.swarm.restarts || settings.swarm.iterations;
  if (is_sized && (effort_.stop != Stop::evaluations || setup_.plan.evaluations)) {
    return effort_.stop == Stop::target || effort_.stop == Stop::running ? Stop::stall
                                                                         : effort_.stop;
  }
  return settings.stop.stall == kStallOff ? Stop::iterations : Stop::stall;
}

checkpoint::Snapshot Policy::snapshot(std::span<const Search> running) {
  std::deque<Search> round = unrecorded_;
  for (const Search& search : running) {
    *std::ranges::find(round, search.plan().number,
                       [](const Search& each) { return each.plan().number; }) = search;
  }
  checkpoint::Snapshot snapshot;
  snapshot.efforts = {effort_};
  snapshot.records = {best_.cost, best_.violation, incumbent_.scale};
  snapshot.records.insert(snapshot.records.end(), best_.x.begin(), best_.x.end());
  for (const std::deque<Search>* searches : {&paused_, &round}) {
    for (const Search& search : *searches) {
      if (search.stage() > Search::Stage::swarm) snapshot.leads.push_back(search.lead(setup_));
    }
  }
  snapshot.scratch_tag = scratch_tag();
  snapshot.scratch =
      to_bytes(schedule_, round, paused_, may_rest_on_kink_, has_seen_cmaes_end_, confirming_);
  return snapshot;
}

bool Policy::resume(checkpoint::Snapshot& saved) {
  effort_ = saved.efforts.at(0);
  const std::vector<double>& record = saved.records;
  best_ = {{record.begin() + kPoint, record.end()}, record[kCost], record[kViolation]};
  incumbent_ = {best_.is_feasible() ? best_.cost : infinity<double>(), record[kScale],
                incumbent_.elsewhere};

  const bool is_exact = saved.scratch_tag == scratch_tag();
  if (is_exact) {
    from_bytes(std::move(saved.scratch), schedule_, unrecorded_, paused_, may_rest_on_kink_,
               has_seen_cmaes_end_, confirming_);
  } else {
    confirming_ = effort_.agreeing;
    // With a fixed number of searches, those that were lost must be planned again.
    if (setup_.settings.swarm.restarts) effort_.planned = effort_.searches;
    for (checkpoint::Lead& lead : saved.leads) restart_from(std::move(lead));
  }
  // A plain swarm is planned again with the same draws, and so finds its flight.
  if (!budget_.is_out_of_time() && (is_exact || setup_.is_plain())) return true;
  const bool has_nothing_in_flight = saved.leads.empty() && saved.flights.empty();
  const std::size_t width = setup_.objective->axes.size();
  for (const auto& [stream, state, swarm] : std::exchange(saved.flights, {})) {
    const double* leader = &state.best[swarm.leader.particle * width];
    checkpoint::Lead lead;
    lead.unpolished = {Solution::unconstrained({leader, leader + width}, swarm.leader.cost)};
    lead.iterations = swarm.iteration;
    lead.evaluations = search::swarm_evaluations(setup_.plan, swarm.iteration);
    restart_from(std::move(lead));
  }
  return is_exact || has_nothing_in_flight;
}

void Policy::restart_from(checkpoint::Lead lead) {
  effort_.iterations += lead.iterations;
  effort_.evaluations += lead.evaluations;
  effort_.work += static_cast<double>(lead.evaluations);
  schedule_.start(paused_.emplace_back(effort_.planned++, std::move(lead)));
}

}  // namespace swarmfit::minimization
