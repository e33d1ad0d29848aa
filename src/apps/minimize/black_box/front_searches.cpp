#include "apps/minimize/black_box/front_searches.hpp"

#include <algorithm>
#include <utility>

namespace swarmfit::black_box {
namespace {

// The ticket of a proposal that is one call. Its slot is the move.
constexpr int kNoDescent = -1;

}  // namespace

FrontSearches::FrontSearches(const Brief& brief, const formula::FormulaProblem& stated)
    : brief_(brief),
      swarm_({brief.axes,
              brief.start(),
              stated.objectives.size(),
              static_cast<std::size_t>(stated.front),
              {brief.plan.seed, 0},
              /*threads=*/1,
              /*is_black_box=*/true}) {}

// A round ends by measuring every leader, so it has a call for every other one.
std::size_t FrontSearches::round_size() const {
  constexpr std::size_t kShortestRound = 16;
  return std::max(kShortestRound, swarm_.front().leaders().size() / 2);
}

bool FrontSearches::is_in_group() const { return untold_ < round_size(); }

Search FrontSearches::search_for(const pareto::Proposal& proposal) {
  constexpr int kFirstPatience = 16;
  constexpr int kMostDoublings = 3;
  Point place = brief_.frame(false).place_of(proposal.x);
  if (proposal.move == pareto::Move::descend) {
    return {Kind::polish, Sqp(brief_.box(false), std::move(place), 1, noise_)};
  }
  const int patience = kFirstPatience << std::min(sweeps_++, kMostDoublings);
  return {Kind::axes, AxisSearch(brief_.box(false), std::move(place), patience, false)};
}

std::optional<Ticket> FrontSearches::ask(Point& x, double /*calls_left*/) {
  ++untold_;
  auto ready =
      std::ranges::find_if(descents_, [](auto& each) { return each.second.search.is_ready(); });
  if (ready == descents_.end()) {
    pareto::Proposal proposal = std::move(swarm_.ask(1)[0]);
    if (proposal.descent == pareto::Descent::none) {
      x = std::move(proposal.x);
      return Ticket{kNoDescent, static_cast<std::size_t>(proposal.move)};
    }
    ready = descents_
                .emplace(next_number_++, Descent{search_for(proposal), proposal.move, proposal.aim})
                .first;
  }
  double no_models = 0;
  return Ticket{ready->first, ready->second.search.ask(brief_, no_models, x)};
}

void FrontSearches::tell(Ticket ticket, Trial trial, bool is_paid) {
  // A move that only repeats known points must not seem free.
  constexpr double kPriceOfAKnownPoint = 0.5;
  const bool is_alone = ticket.search == kNoDescent;
  swarm_.tell(is_alone ? static_cast<pareto::Move>(ticket.slot) : descents_.at(ticket.search).move,
              trial, is_paid ? 1 : kPriceOfAKnownPoint);
  if (!is_alone) tell_descent(ticket, std::move(trial));
  --untold_;
  if (++told_in_round_ < round_size()) return;
  told_in_round_ = 0;
  swarm_.end_round();
}

void FrontSearches::tell_descent(Ticket ticket, Trial trial) {
  // It ends once its steps gain little beside a few times its aim's size, or beside this.
  constexpr double kLargestLag = 0.3;
  constexpr int kIterations = 10;
  auto& [search, move, aim] = descents_.at(ticket.search);
  // A descent takes the size of its cost for that of the rounding, and the aim's is 0 at its
  // centre.
  if (!trial.has_failed()) trial.cost = 1 + aim.cost(trial.objectives);
  const bool is_feasible = trial.is_feasible();
  double no_models = 0;
  search.tell(ticket.slot, std::move(trial), no_models);
  if (!search.is_between_groups()) return;
  const double lag = is_feasible ? std::min(3 * aim.size, kLargestLag) : 0;
  const Sqp* const sqp = std::get_if<Sqp>(&search.method);
  const bool is_long = sqp != nullptr && search.iterations >= kIterations + brief_.dimensions();
  if (!search.is_done(search.best.cost - lag) && !is_long) return;
  if (sqp != nullptr && !noise_ && sqp->first_noise() && !sqp->first_noise()->is_flat) {
    noise_ = sqp->first_noise();
  }
  descents_.erase(ticket.search);
}

double FrontSearches::share_done() const {
  // A user who has set a budget expects it spent.
  constexpr double kPatienceUnderABudget = 50;
  if (brief_.never_stalls) return 0;
  return swarm_.share_of_stall(brief_.has_budget() ? kPatienceUnderABudget : 1);
}

}  // namespace swarmfit::black_box
