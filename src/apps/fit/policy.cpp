#include "apps/fit/policy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "apps/fit/refiner.hpp"

namespace swarmfit::fit {
namespace {

// A polish evaluates its first point, and again with the linear parameters solved for. Its record
// counts neither.
constexpr int kFirstEvaluations = 2;

// One of a few curves gets so many searches once there is any sign of several minima, and then so
// many must agree.
constexpr int kThoroughSearches = 256;
constexpr int kThoroughAgreement = 8;
// A curve that stands out from its batch gets so many searches.
constexpr int kSearchesOfAnOutlier = 256;
// One that looks like noise gets so many while its fit explains less than its highest bump.
constexpr int kSearchesOfABump = 32;

// In a batch, a model that hops has only so many fresh searches at first.
constexpr int kFreshBeforeHops = 2;
// Of so many later searches, one is fresh.
constexpr int kFreshEvery = 5;
// A hop's swarm is the shorter the fewer coordinates it has to find.
constexpr int kIterationsOfACoordinate = 4;
// The hops of each term that a typical fit must outlast, by how hard the trial was. An odd fit must
// outlast twice as many. One with a loose term gets more if the trial was very hard.
constexpr int kFewestHops = 4;
constexpr int kMostHops = 8;
constexpr int kHopsIfAlone = 16;

// The rover sets out once so many searches have not improved the best fit.
constexpr int kSearchesBeforeRoving = 96;
// The minima of differential equations are seldom sharp, so costs agree within this share of the
// noise's variance.
constexpr double kAgreementOfEquations = 0.1;

// A fit that leaves more than this share of a constant's cost may have missed the signal.
constexpr double kPlausibleShare = 0.5;

// Constraints take several rounds of the polish, unless the job's own budget forbids it.
constexpr int kConstrainedEvaluations = 400;

// No one weight of the constraints suits every range, so a curve's searches take turns with
// several.
double weight_of_constraints(const Setup& setup, const Summary& summary, int number) {
  constexpr std::array kWeights{1e3, 1e6, 1e1, 1e9};
  const double of_data = setup.model.fits_sigma()
                             ? static_cast<double>(summary.points)
                             : summary.flat_cost + 1e20 * summary.rounding_cost;
  return kWeights.at(number / 2 % kWeights.size()) * of_data;
}

int first_searches_for(const Setup& setup, const Demands& demands) {
  if (setup.round_on_a_gpu() > 0) return setup.round_on_a_gpu();
  return setup.layout.held > 0 && demands.is_from_trial
             ? std::min(demands.if_typical, kFreshBeforeHops)
             : demands.if_typical;
}

}  // namespace

search::SwarmWork swarm_work(const Setup& setup, const OpenCurves& curves) {
  const std::size_t size = setup.plan.problem.form.row_size();
  const bool has_starts = std::ranges::any_of(
      polish_of(setup.plan.problem).bounds,
      [](const Bounds& bounds) { return is_number(bounds.start) || bounds.start_place > 0; });
  const auto pack = [&setup, &curves, size](std::span<const search::SwarmTask> tasks,
                                            std::span<double> rows) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const std::span<double> row = rows.subspan(i * size, size);
      if (i > 0 && tasks[i - 1].problem == tasks[i].problem) {
        std::copy_n(row.data() - size, size, row.begin());
      } else {
        curves.with(tasks[i].problem).pack(setup.layout, tasks[i].problem, row);
      }
      if (!setup.constraints) continue;
      row[setup.layout.penalty_offset()] =
          weight_of_constraints(setup, curves.summary(tasks[i].problem), tasks[i].number);
    }
  };
  const auto begin = [&setup, has_starts](const search::SwarmTask& task, std::span<double> head) {
    head[kAcrossMagnitudes] = !setup.is_plain() && task.number % 2 == 1 ? 1 : 0;
    head[kFromStart] = has_starts && task.number == 0 ? 1 : 0;
    head[kCostToBeat] = task.cost_to_beat;
    for (int i = 0; i < setup.layout.held; ++i) {
      head[kHeader + i] = task.held.empty() ? not_a_number() : task.held[i];
    }
    return true;
  };
  // A back end's polish would leave the constraints, so `finish` does that work.
  const int polish =
      setup.constraints ? 0 : search::polish_share(setup.plan, setup.polish_evaluations());
  return {.pack = pack,
          .work_to_pack = 1000 + 30.0 * static_cast<double>(size),
          .begin = begin,
          .polish_evaluations = std::max(polish - kFirstEvaluations, 0),
          .is_polish_long = setup.model.equations() && setup.count() <= kFewCurves};
}

Policy::Policy(const Setup& setup, const OpenCurves& curves, search::SwarmRunner& runner,
               const runtime::Context& context, const Demands& demands)
    : BatchPolicy(
          runner, context, setup.plan.problem.record_size() + rover_size(setup) + setup.layout.held,
          search::polish_share(setup.plan, setup.polish_evaluations()), setup.shares_searches()),
      setup_(setup),
      curves_(curves),
      demands_(demands),
      most_(most_searches(setup)),
      first_searches_(first_searches_for(setup, demands)) {}

int Policy::most_searches(const Setup& setup) {
  const Plan& plan = setup.plan;
  const std::int64_t allowed = std::min(plan.restarts, 1 << 30) + 1;
  if (!plan.evaluations) return static_cast<int>(allowed);
  const std::int64_t of_one =
      search::swarm_evaluations(plan, plan.iterations) + setup.polish_evaluations();
  return static_cast<int>(std::clamp<std::int64_t>(*plan.evaluations / of_one, 1, allowed));
}

// A curve's searches run side by side, and a GPU batch has one seed, so they differ by their rows.
search::SwarmTask Policy::search_of(std::size_t curve, int number) const {
  const Uint32 row = static_cast<Uint32>(curve) + 0x9E3779B9U * static_cast<Uint32>(number);
  return {
      .problem = curve, .stream = {plan().seed, row}, .number = number, .limit = limit_after(0)};
}

search::SwarmTask Policy::task(std::size_t row, int number) const {
  search::SwarmTask result = search_of(first() + row, number);
  result.is_traced = result.problem == 0 && number == 0;
  if (setup_.model.equations()) {
    aim_at_equations(row, result);
    return result;
  }
  // The polish crawls on noise, and would take most of such a batch's time.
  if (const Summary& summary = curves_.summary(result.problem);
      demands_.expects_noise(setup_, summary)) {
    result.cost_to_beat = least_cost_of_noise(setup_, summary);
  }
  if (!is_hop(number)) return result;
  const std::span<const double> origin = best(row).last(setup_.layout.held);
  result.held.assign(origin.begin(), origin.end());
  const int fresh = number / kFreshEvery - (first_searches_ - 1) / kFreshEvery;
  setup_.model.terms().hop(number - first_searches_ - fresh, result.stream, result.held);
  const auto released = std::ranges::count_if(result.held, [](double x) { return std::isnan(x); });
  if (!setup_.model.has_steps()) {
    result.limit = std::min(result.limit, kIterationsOfACoordinate * static_cast<int>(released));
  }
  return result;
}

bool Policy::is_hop(int number) const {
  if (setup_.model.equations())
    return setup_.layout.held > 0 && number >= std::max(kRoundOfEquations, first_searches_) &&
           number % 2 == 1;
  return setup_.layout.held > 0 && number >= first_searches_ && number % kFreshEvery != 0;
}

int Policy::hops_of_each_term(std::size_t row) const {
  const Effort& effort = efforts()[row];
  const int since =
      effort.searches - std::max(static_cast<int>(effort.work_to_best), first_searches_);
  return since * (kFreshEvery - 1) / kFreshEvery / std::max(setup_.model.terms().count(), 1);
}

int Policy::usual_hops(bool is_typical) const {
  return std::clamp(demands_.if_typical, kFewestHops, kMostHops) * (is_typical ? 1 : 2);
}

int Policy::more_searches(std::size_t row) {
  const int searches = effort(row).searches;
  if (curves_.summary(first() + row).status != Status::ok) return 0;
  // Hops start from the best fit as it is now, whatever the round has found by the time they run.
  const std::span<double> record = best(row);
  const auto held = static_cast<std::size_t>(setup_.layout.held);
  std::ranges::copy(record.subspan(kCoordinates, held), record.last(held).begin());
  if (rover_size(setup_) > 0) {
    rover_in(record).begin_round(searches,
                                 searches < effort(row).work_to_best + kSearchesBeforeRoving);
  }
  return std::min(searches == 0 ? first_searches_ : wanted_searches(row), most_ - searches);
}

bool Policy::has_reached_target(std::size_t row) const {
  const double points = setup_.searched_points(curves_.summary(first() + row));
  return setup_.from_squares(best(row)[kCost], points) <= plan().stop.target;
}

int Policy::wanted_searches(std::size_t row) const {
  if (has_reached_target(row)) return 0;
  if (setup_.model.equations() && setup_.count() <= kFewCurves) return wanted_of_equations(row);
  return !setup_.is_plain() && setup_.count() <= kFewCurves ? wanted_alone(row)
                                                            : wanted_in_batch(row);
}

int Policy::wanted_alone(std::size_t row) const {
  const Fit fit = fit_of(row);
  const int searches = efforts()[row].searches;
  const int agreeing = efforts()[row].agreeing;
  if (fit.is_flat()) return searches >= 4 * kThoroughSearches ? 0 : searches;
  const bool is_unanimous = agreeing == searches && (fit.is_perfect() || !fit.is_degenerate());
  const bool has_lasted = setup_.layout.held > 0 && hops_of_each_term(row) >= kHopsIfAlone;
  const bool is_confirmed = searches >= kThoroughSearches &&
                            (fit.is_perfect() || agreeing >= kThoroughAgreement || has_lasted);
  if ((is_unanimous || is_confirmed) && searches >= demands_.if_typical) return 0;
  // A round of hops keeps only its best, so many short rounds gain more than a few long ones.
  const int terms = setup_.model.terms().count();
  return setup_.layout.held > 0 ? std::max(first_searches_, 2 * terms) : searches;
}

int Policy::wanted_in_batch(std::size_t row) const {
  const Fit fit = fit_of(row);
  const int searches = efforts()[row].searches;
  const int agreeing = efforts()[row].agreeing;
  if (fit.is_perfect()) return 0;
  if (is_noise(row)) return wanted_of_noise(row);
  if (fit.is_flat() && fit.is_degenerate()) return searches;
  const bool is_typical = demands_.is_typical(fit);
  if (!is_typical && searches < kSearchesOfAnOutlier && demands_.stands_out(fit)) return searches;
  if (setup_.layout.held > 0 && demands_.if_typical > 1) {
    const int terms = setup_.model.terms().count();
    const bool is_loose = setup_.model.terms().has_loose_term(fit.record, fit.noise());
    const int hops = std::max(usual_hops(is_typical), is_loose ? 3 * demands_.if_typical : 0);
    return hops_of_each_term(row) < hops ? 2 * terms : 0;
  }
  const int needed = is_typical ? demands_.if_typical : demands_.if_odd;
  return agreeing < needed ? std::max(needed - agreeing, searches / 2) : 0;
}

int Policy::wanted_of_noise(std::size_t row) const {
  const Fit fit = fit_of(row);
  const int searches = efforts()[row].searches;
  // Loud noise looks like a strong signal that was missed.
  const int least = demands_.if_noise + (demands_.stands_out(fit) ? 1 : 0);
  const bool leaves_bump =
      has_bump(fit.summary) && fit.summary.flat_cost - fit.cost() < fit.summary.bump_gain;
  const int for_bump = leaves_bump ? std::min(2 * searches, kSearchesOfABump) : 0;
  return std::max({least, for_bump, searches}) - searches;
}

int Policy::finish(std::size_t curve, std::span<double> record) const {
  int used = 0;
  if (setup_.constraints && std::isfinite(record[kCost])) {
    const int wanted = plan().evaluations ? setup_.polish_evaluations() : kConstrainedEvaluations;
    const int allowed = search::polish_share(plan(), wanted) - kFirstEvaluations;
    used = Refiner(setup_, curves_.with(curve), curve).refine(allowed, record);
  }
  // Without either of these, the host may not have the curve.
  if (setup_.constraints || setup_.model.parameters().has_data_bounds()) {
    setup_.put_in_order(curves_.with(curve), curve, record);
  } else {
    setup_.model.terms().put_in_order(record, setup_.starts);
  }
  if (setup_.model.fits_sigma()) {
    record[kCost] =
        setup_.as_squares(record[kCost], setup_.searched_points(curves_.summary(curve)));
  }
  return used;
}

void Policy::keep(std::size_t row, const Progress<double>& /*swarm*/,
                  std::span<const double> polished) {
  Effort& spent = effort(row);
  spent.evaluations +=
      static_cast<std::int64_t>(polished[kEvaluations]) +
      std::min(search::polish_share(plan(), setup_.polish_evaluations()), kFirstEvaluations);
  Array<double, record_size(kMostParameters)> copy;  // NOLINT(*-member-init)
  const std::span<double> record(copy.items, polished.size());
  std::ranges::copy(polished, record.begin());
  spent.evaluations += finish(first() + row, record);

  const std::span<double> known = best(row);
  const Fit fit{setup_, record, curves_.summary(first() + row)};
  const bool is_first = !std::isfinite(known[kCost]);
  const double of_noise = kAgreementOfEquations / static_cast<double>(fit.summary.points);
  const bool is_close =
      setup_.model.equations() && std::abs(record[kCost] - known[kCost]) <= of_noise * known[kCost];
  const bool agrees = !is_first && (is_close || agree(record[kCost], known[kCost], fit.summary));
  // A hop that comes back to its origin is no independent evidence.
  if (agrees && !is_hop(spent.searches - 1)) ++spent.agreeing;
  if (rover_size(setup_) > 0) tell_rover(row, record, agrees, of_noise * record[kCost]);
  const auto wins_tie = [&] {
    if (!setup_.model.parameters().has_data_bounds())
      return fit.wins_tie_with(known, setup_.starts);
    return fit.wins_tie_with(known, setup_.starts_of(curves_.with(first() + row), first() + row));
  };
  const bool wins =
      agrees && plan().polish ? wins_tie() : is_first || improves(record[kCost], known[kCost]);
  if (!is_first && plan().polish && fit.is_far_from(known)) {
    spent.rival = wins ? known[kCost] : std::min(spent.rival, record[kCost]);
  }
  if (!wins) return;
  if (!agrees) {
    spent.agreeing = std::isfinite(record[kCost]) ? 1 : 0;
    spent.work_to_best = spent.searches;
  }
  std::ranges::copy(record, known.begin());
}

Doubt Policy::doubt(std::size_t row) const {
  const Fit fit = fit_of(row);
  const Effort& effort = efforts()[row];
  if (!std::isfinite(fit.cost()) || has_reached_target(row)) return Doubt::none;
  if (std::isfinite(effort.rival) && fit.is_matched_by(effort.rival)) return Doubt::twin;
  if (fit.is_perfect() || setup_.model.searched() == 0) return Doubt::none;
  if (demands_.stands_out(fit)) return Doubt::outlier;
  if (demands_.is_noise_common && is_noise(row)) return Doubt::unconfirmed;
  // Without a trial, nothing is known of how often two searches agree on a wrong minimum.
  const bool is_blind = setup_.count() > kFewCurves && !demands_.is_from_trial;
  const bool has_ended = (effort.searches < most_ && !is_out_of_time()) ||
                         (setup_.layout.held > 0 && setup_.count() > kFewCurves &&
                          hops_of_each_term(row) >= usual_hops(false));
  if (is_blind ? effort.agreeing > 1 && fit.share() < kPlausibleShare && !fit.is_degenerate()
               : has_ended || effort.agreeing >= kLeastAgreement || wanted_searches(row) == 0) {
    return Doubt::none;
  }
  return is_out_of_time() || setup_.limits_searches ? Doubt::cut_short : Doubt::unconfirmed;
}

}  // namespace swarmfit::fit
