#include "apps/minimize/black_box/portfolio.hpp"

#include <algorithm>
#include <utility>

#include "apps/minimize/agreement.hpp"

namespace swarmfit::black_box {
namespace {

// Differences leave a descent this many times further from a minimum than exact gradients do.
constexpr double kSlackOfDifferences = 100;

// The operations for surrogates, which are about a second's and a twentieth of that. A function
// that gets no budget, or that has had so many calls, is likely to be cheaper than they are.
constexpr double kModelWorkUnderABudget = 4e9;
constexpr double kModelWork = 2e8;

// A search that only repeats known points must not keep the others from their turn.
constexpr double kPriceOfAKnownPoint = 0.05;

}  // namespace

Portfolio::Portfolio(const Brief& brief)
    : brief_(brief),
      schedule_(brief),
      model_work_(brief.has_budget() ? kModelWorkUnderABudget : kModelWork) {
  if (std::ranges::count(brief.without, "surrogate") > 0) model_work_ = 0;
  if (brief.has_start || (brief.dimensions() == 0 && !brief.is_plain())) {
    add({Kind::listed, std::vector<Point>(1, brief.start())});
  }
}

bool Portfolio::is_in_group() const {
  const auto found = searches_.find(current_);
  return found != searches_.end() && found->second.is_in_group();
}

bool Portfolio::leads(const Search& search) const {
  return search.has_gained && !best_.beats(search.best);
}

// A kind has one search at a time. Any other only fills the workers, unless it takes the lead.
bool Portfolio::is_spare(int number) const {
  const Search& search = searches_.at(number);
  return !leads(search) && std::any_of(searches_.begin(), searches_.find(number), [&](auto& older) {
    return older.second.kind == search.kind;
  });
}

std::optional<Kind> Portfolio::kind_to_start(bool may_be_spare) const {
  std::optional<Kind> found;
  std::pair<std::ptrdiff_t, double> least;
  for (const Kind kind : {Kind::flight, Kind::descent, Kind::evolution, Kind::axes, Kind::neighbour,
                          Kind::small_evolution}) {
    const std::pair rank(
        std::ranges::count(searches_, kind, [](const auto& each) { return each.second.kind; }),
        schedule_.lead(kind));
    if (rank.first > 0 && (!may_be_spare || kind == Kind::axes)) continue;
    if ((found && rank >= least) || !schedule_.can_start(kind, best_)) continue;
    found = kind;
    least = rank;
  }
  return found;
}

bool Portfolio::choose(double calls_left) {
  std::optional<std::pair<bool, double>> least;
  for (const auto& [number, search] : searches_) {
    if (!search.is_ready()) continue;
    const std::pair rank(is_spare(number), schedule_.lead(search.kind));
    if (least && (rank > *least || (rank == *least && !leads(search)))) continue;
    least = rank;
    current_ = number;
  }
  // Plain searches follow each other, as they do under a budget on a back end.
  if (least && brief_.is_plain()) return true;
  const std::optional<Kind> kind = kind_to_start(!least);
  if (!kind || (least && std::pair(false, schedule_.lead(*kind)) >= *least))
    return least.has_value();
  current_ = next_number_;
  add(schedule_.start(*kind, best_, calls_left));
  return true;
}

std::optional<Ticket> Portfolio::ask(Point& x, double calls_left) {
  // With several calls at once, a search that is further behind may cut in.
  if ((!is_in_group() || brief_.batch > 1) && !choose(calls_left)) return std::nullopt;
  return Ticket{current_, searches_.at(current_).ask(brief_, model_work_, x)};
}

bool Portfolio::note(const Solution& trial) {
  if (std::isfinite(trial.cost)) {
    incumbent_.scale = std::clamp(std::abs(trial.cost), incumbent_.scale, 1.0);
    incumbent_.elsewhere = std::fmax(incumbent_.elsewhere, trial.cost);
  }
  if (!trial.beats(best_)) return false;
  const bool is_gain = !incumbent_.agrees_with(trial);
  if (is_gain) effort_.work_to_best = effort_.work;
  best_ = trial;
  if (best_.is_feasible()) incumbent_.cost = best_.cost;
  return is_gain;
}

void Portfolio::tell(Ticket ticket, Trial trial, bool is_paid) {
  Search& search = searches_.at(ticket.search);
  const double price = is_paid ? 1 : kPriceOfAKnownPoint;
  if (!is_spare(ticket.search)) schedule_.charge(search.kind, price, leads(search));
  effort_.work += price;
  search.has_gained = note(trial) || search.has_gained;
  const bool has_iterated = search.tell(ticket.slot, std::move(trial), model_work_);
  if (!search.is_between_groups()) return;
  schedule_.learn_from(search);
  const bool is_polish = search.kind == Kind::polish || search.kind == Kind::kink_polish;
  if (has_iterated && !is_polish) ++effort_.iterations;
  if (has_iterated || search.kind != Kind::flight) ++steps_;
  const bool is_at_limit = search.kind == Kind::evolution && brief_.swarm.iterations &&
                           search.iterations >= *brief_.swarm.iterations;
  if (is_at_limit) search.stop = Stop::iterations;
  const auto* const swarm = std::get_if<ParticleSwarm<double>>(&search.method);
  if (swarm != nullptr && search.stop == Stop::iterations &&
      swarm->progress.limit < brief_.plan.iterations) {
    search.stop = swarm->progress.limit < 0 ? Stop::seconds : Stop::evaluations;
  }
  if (is_at_limit || search.is_done(brief_.is_noisy ? search.best.cost : incumbent_.cost)) {
    end(ticket.search);
  }
}

void Portfolio::end(int number) {
  if (searches_.at(number).kind == Kind::evolution) last_centre_ = centre();
  const Search ended = std::move(searches_.extract(number).mapped());
  // A descent starts at the guess anyway, unless swarms come first.
  if (ended.kind == Kind::listed && schedule_.can_start(Kind::descent, best_)) return;
  const bool is_confirmation = incumbent_.agrees_with(Solution::unconstrained({0}, agreed_cost_)) &&
                               !(ended.best.cost < agreed_cost_);
  const bool is_best = !best_.beats(ended.best) && !is_confirmation;
  std::optional<Search> next = schedule_.follow(ended, is_best);
  if (!next) {
    count(ended);
    return;
  }
  next->is_independent = ended.is_independent;
  next->best = ended.best;
  next->stop = ended.stop;
  add(*std::move(next));
}

void Portfolio::count(const Search& search) {
  const Incumbent agreed{agreed_cost_, incumbent_.scale, incumbent_.elsewhere};
  if (agreed.agrees_with(search.best, kSlackOfDifferences)) {
    effort_.agreeing += search.is_independent ? 1 : 0;
    agreed_cost_ = std::min(agreed_cost_, search.best.cost);
  } else if (search.best.is_feasible() && search.best.cost < agreed_cost_) {
    effort_.agreeing = 1;
    agreed_cost_ = search.best.cost;
  }
  if (!search.is_independent) return;
  ++effort_.searches;
  effort_.stop = search.stop;
}

void Portfolio::adopt(const Trial& point) {
  if (std::isinf(point.cost) || !note(point)) return;
  for (Search& search : schedule_.around(point.x)) {
    search.best = point;
    search.has_gained = true;
    add(std::move(search));
  }
}

void Portfolio::wind_down() {
  for (auto& [number, search] : searches_) {
    auto* swarm = std::get_if<ParticleSwarm<double>>(&search.method);
    if (swarm != nullptr && brief_.plan.polish) swarm->progress.limit = -1;
  }
}

void Portfolio::restore(const Effort& effort, double agreed_cost, bool flies_on) {
  // The guess of a first search that is in flight was not saved.
  if (!flies_on || effort.searches > 0) searches_.clear();
  effort_ = effort;
  effort_.work = effort_.work_to_best = static_cast<double>(effort.evaluations);
  schedule_.started = effort.searches;
  agreed_cost_ = agreed_cost;
}

Search& Portfolio::restart_flight() {
  add(schedule_.start(Kind::flight, best_, infinity<double>()));
  return searches_.rbegin()->second;
}

int Portfolio::agreeing() const {
  if (!best_.is_feasible()) return 0;
  const Solution agreed = Solution::unconstrained({0}, agreed_cost_);
  return incumbent_.agrees_with(agreed, kSlackOfDifferences) ? effort_.agreeing : 1;
}

Effort Portfolio::effort() const {
  Effort effort = effort_;
  effort.agreeing = agreeing();
  effort.planned = schedule_.started;
  return effort;
}

// Enough for a few large runs of CMA-ES.
double Portfolio::patience() const {
  constexpr double kMostOperations = 4e9;
  const double n = brief_.dimensions();
  const double operations = 50 + 72 * n + (n <= Covariance::kMostFullDimensions ? n * n : 0);
  return std::min(1e5 + 2e4 * n, std::max(kMostOperations / operations, 20 * n));
}

bool Portfolio::is_confirmed() const {
  return agreeing() >= minimization::kAgreementForALastingBest;
}

bool Portfolio::is_finished() const {
  if (brief_.swarm.restarts || brief_.is_plain()) {
    return searches_.empty() && schedule_.is_at_limit();
  }
  if (brief_.has_budget() && brief_.never_stalls) return false;
  const int agreed = agreeing();
  if (agreed >= (brief_.has_budget() ? minimization::kAgreementNeededUnderABudget
                                     : minimization::kAgreementNeeded) &&
      agreed >= minimization::kShareNeeded * effort_.searches) {
    return true;
  }
  const bool has_lasted =
      effort_.work >= effort_.work_to_best + minimization::kLasting * patience();
  return !brief_.has_budget() && ((is_confirmed() && has_lasted) || effort_.work >= patience());
}

double Portfolio::share_done() const {
  if (brief_.swarm.restarts || brief_.is_plain()) {
    double done = schedule_.started;
    for (const auto& [number, search] : searches_) {
      if (search.kind != Kind::flight && search.kind != Kind::evolution) continue;
      done -=
          1 - std::min(static_cast<double>(search.iterations) / std::max(brief_.plan.iterations, 1),
                       1.0);
    }
    return done / (brief_.plan.restarts + 1.0);
  }
  return brief_.has_budget() ? 0 : effort_.work / patience();
}

// A young run is still far from its minimum, so the one before it stands in.
std::optional<Point> Portfolio::centre() const {
  const Search* oldest = nullptr;
  for (const auto& [number, search] : searches_) {
    if (search.kind == Kind::evolution && oldest == nullptr) oldest = &search;
  }
  if (oldest == nullptr || oldest->iterations == 0) return last_centre_;
  Point x;
  brief_.frame(oldest->by_magnitude)
      .write_points(std::get<SurrogateCmaes>(oldest->method).centre(), x);
  return x;
}

}  // namespace swarmfit::black_box
