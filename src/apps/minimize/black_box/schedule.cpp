#include "apps/minimize/black_box/schedule.hpp"

#include <algorithm>
#include <limits>

#include "methods/draws.hpp"
#include "search/budget.hpp"
#include "search/swarm_batch.hpp"

namespace swarmfit::black_box {
namespace {

// A start near a wall would see little of the box.
constexpr double kSpreadOfDescents = 0.8;
constexpr double kSpreadOfEvolutions = 0.5;

// Populations, in multiples of the least. After the largest they start small again.
constexpr double kFirstMultiple = 2;
constexpr double kFirstMultipleUnderNoise = 3;
constexpr double kPopulationGrowth = 2.5;
constexpr int kPopulationSizes = 7;

// Step sizes, as shares of a range.
constexpr double kFirstSigma = 0.2;
constexpr double kFirstSigmaOnSteps = 0.3;
constexpr double kLaterSigma = 0.15;
constexpr Range kSmallSigmas{0.003, 0.1};
constexpr Range kLocalSigmas{1e-4, 0.05};
constexpr double kStridesInASigma = 10;

constexpr int kPatienceOfAxes = 10;
constexpr int kPatienceOnSteps = 3;

bool sets_a_swarm(const SwarmSettings& s) {
  return s.particles || s.iterations || s.restarts || s.rule || s.inertia || s.cognitive ||
         s.social || s.max_velocity || s.topology || s.boundary;
}

}  // namespace

// Particle swarms need many calls, so they fly only for a job that asks for them.
Schedule::Schedule(const Brief& brief)
    : brief_(brief), flies_(brief.is_plain() || sets_a_swarm(brief.swarm)) {}

bool Schedule::is_left_out(Kind kind) const {
  return std::ranges::count(brief_.without, kKindNames.at(static_cast<std::size_t>(kind))) > 0;
}

// Then nothing is gained by looking closely, as with the error rate of a classifier.
bool Schedule::has_only_steps() const {
  return !brief_.has_continuous || (noise_ && noise_->is_flat);
}

// The handicaps give the first calls to the kinds that make most of a few. Only descents follow a
// constraint closely, and the axes are quick to find better whole numbers.
Schedule::Terms Schedule::terms_of(Kind kind) const {
  if (has_only_steps() && kind == Kind::evolution) return {3, 0, 3};
  if (has_only_steps() && kind == Kind::axes) return {1.5, 1, 3};
  switch (kind) {
    case Kind::descent:
      return {brief_.has_constraints ? 3 : 0.6, 0, 30};
    case Kind::neighbour:
      return {brief_.has_constraints ? 5 : 0.25, 0, 30};
    case Kind::evolution:
      return {3, brief_.has_discrete ? 10.0 : 20.0, 3};
    case Kind::small_evolution:
      return {1, 200, 3};
    case Kind::axes:
      return brief_.has_discrete ? Terms{1.5, 0.2, 30} : Terms{0.6, 5, 30};
    case Kind::polish:
      return {10, 0, 3};
    case Kind::kink_polish:
      return {3, 10, 3};
    case Kind::flight:
    case Kind::listed:
      break;
  }
  return {1, 0, 3};
}

double Schedule::lead(Kind kind) const {
  if (kind == Kind::listed) return -1;
  const Terms terms = terms_of(kind);
  return (account(kind).calls + terms.handicap * brief_.dimensions()) / terms.share;
}

void Schedule::charge(Kind kind, double calls, bool leads) {
  account(kind).calls += leads ? calls / terms_of(kind).discount : calls;
}

bool Schedule::can_start(Kind kind, const Solution& best) const {
  if (is_left_out(kind) || (brief_.dimensions() == 0 && kind != Kind::flight)) return false;
  const bool is_limited = brief_.swarm.restarts || brief_.is_plain();
  if (is_limited && (is_at_limit() || kind > Kind::flight)) return false;
  if (kind == Kind::flight) return flies_ && (brief_.is_plain() || !brief_.is_noisy);
  if (brief_.is_plain()) return false;
  if (brief_.is_noisy) return kind == Kind::evolution;
  if (flies_ && started == 0) return false;
  // How the axes are searched depends on whether the first descent finds a slope.
  if (kind == Kind::axes) return best.is_feasible() && (noise_ || !can_start(Kind::descent, best));
  if (kind == Kind::evolution) return true;
  if (kind == Kind::small_evolution) return !is_limited;
  if (!brief_.plan.polish || !brief_.has_continuous || (noise_ && noise_->is_flat)) return false;
  if (kind == Kind::descent) return !is_limited;
  return brief_.has_discrete && account(Kind::descent).turns > 0 && noise_ &&
         std::isfinite(best.cost) && (neighbours_left_ > 0 || pattern_of(best.x) != pattern_);
}

// Each kind draws other numbers.
Stream Schedule::stream(Kind kind) const {
  return search::restart_stream(~brief_.plan.seed, static_cast<std::size_t>(kind),
                                account(kind).turns);
}

// Within this share of each continuous range, about its middle.
Point Schedule::random_place(const Box& box, Kind kind, double spread) const {
  Draws draws(stream(kind), ~Uint32{1}, 0);
  Point place(box.size());
  for (std::size_t d = 0; d < box.size(); ++d) {
    const bool is_anywhere = box[d].is_discrete() && kind != Kind::evolution;
    place[d] = box[d].at((1 + (is_anywhere ? 1 : spread) * draws.signed_share()) / 2);
  }
  return place;
}

Search Schedule::start(Kind kind, const Solution& best, double calls_left) {
  Search search;
  if (kind == Kind::descent) search = descent();
  if (kind == Kind::evolution) search = evolution(calls_left);
  if (kind == Kind::small_evolution) search = small_evolution();
  if (kind == Kind::flight) search = flight(calls_left);
  if (kind == Kind::axes) search = axes(best);
  if (kind == Kind::neighbour) search = neighbour(best);
  ++account(kind).turns;
  started += search.is_independent ? 1 : 0;
  return search;
}

// The first starts at the guess.
Search Schedule::descent() const {
  const int turn = account(Kind::descent).turns;
  const bool by_magnitude = brief_.goes_by_magnitude(turn);
  const Box box = brief_.box(by_magnitude);
  Point place = turn == 0 ? brief_.frame(by_magnitude).place_of(brief_.start())
                          : random_place(box, Kind::descent, kSpreadOfDescents);
  Search search(Kind::descent, Sqp(box, std::move(place), brief_.batch, noise_), by_magnitude);
  search.is_independent = true;
  return search;
}

Point Schedule::pattern_of(Point x) const {
  for (std::size_t d = 0; d < x.size(); ++d) x[d] *= brief_.axes[d].is_discrete() ? 1 : 0;
  return x;
}

// One discrete step from the best point may pay only once the continuous axes have followed. The
// steps take turns, and one that has paid is tried again first.
Search Schedule::neighbour(const Solution& best) {
  std::vector<std::pair<std::size_t, double>> steps;
  for (std::size_t d = 0; d < brief_.axes.size(); ++d) {
    const Dimension& axis = brief_.axes[d];
    if (!axis.is_discrete()) continue;
    const double cell = axis.cell_of(best.x[d]);
    const bool is_circle = axis.kind == Dimension::Kind::name || axis.cells() <= 2;
    for (int k = 1; is_circle && k < axis.cells(); ++k)
      steps.emplace_back(d, std::fmod(cell + k, axis.cells()));
    if (!is_circle) steps.insert(steps.end(), {{d, cell + 1}, {d, cell - 1}});
  }
  if (Point pattern = pattern_of(best.x); pattern != pattern_) {
    pattern_ = std::move(pattern);
    next_neighbour_ -= next_neighbour_ > 0 ? 1 : 0;
    neighbours_left_ = std::max<std::size_t>(steps.size(), 1);
  }
  --neighbours_left_;
  Point x = best.x;
  if (!steps.empty()) {
    const auto [d, cell] = steps[next_neighbour_++ % steps.size()];
    x[d] = brief_.axes[d].middle_of(cell);
  }
  Search search = polish(x, brief_.goes_by_magnitude(0));
  search.kind = Kind::neighbour;
  return search;
}

// Each run has a larger population than the last, which sees through deeper ripples and more noise
// (Auger and Hansen, 2005).
Search Schedule::evolution(double calls_left) const {
  const int turn = account(Kind::evolution).turns;
  const bool by_magnitude = brief_.goes_by_magnitude(turn);
  const int n = brief_.dimensions();
  const int least = Cmaes::default_population(n);
  double multiple = has_only_steps() ? 1 : kFirstMultiple;
  if (brief_.is_noisy) multiple = kFirstMultipleUnderNoise;
  double first_sigma = has_only_steps() ? kFirstSigmaOnSteps : kFirstSigma;
  if (!home_.empty()) first_sigma = kLocalSigmas.upper;
  const double wanted = multiple * least * std::pow(kPopulationGrowth, turn % kPopulationSizes);
  // A run should converge within the budget, which the other kinds share.
  const double affordable =
      turn == 0 ? wanted : std::max<double>(calls_left / (60 + 8.5 * n), least);
  const double chosen = std::max<double>(std::min(wanted, affordable), brief_.batch);
  const auto population = static_cast<int>(std::clamp<double>(
      brief_.swarm.particles.value_or(static_cast<int>(chosen)), 4, Cmaes::largest_population(n)));
  Box box = brief_.box(by_magnitude);
  Point place = turn == 0
                    ? brief_.frame(by_magnitude).place_of(home_.empty() ? brief_.start() : home_)
                    : random_place(box, Kind::evolution, kSpreadOfEvolutions);
  Search search(Kind::evolution,
                SurrogateCmaes({std::move(box),
                                std::move(place),
                                stream(Kind::evolution),
                                population,
                                brief_.batch,
                                turn == 0 ? first_sigma : kLaterSigma,
                                {},
                                false}),
                by_magnitude);
  search.is_independent = true;
  return search;
}

// Where no slope lies under the ripples, many small runs do better, each on a scale of its own
// (Hansen, "Benchmarking a BI-population CMA-ES", 2009).
Search Schedule::small_evolution() const {
  constexpr Kind kKind = Kind::small_evolution;
  const bool by_magnitude = brief_.goes_by_magnitude(account(kKind).turns);
  Box box = brief_.box(by_magnitude);
  Point place = random_place(box, kKind, kSpreadOfDescents);
  const double sigma = kSmallSigmas.upper * std::pow(kSmallSigmas.lower / kSmallSigmas.upper,
                                                     Draws(stream(kKind), ~Uint32{2}, 0).share());
  Search search(kKind,
                SurrogateCmaes({std::move(box),
                                std::move(place),
                                stream(kKind),
                                least_population(2),
                                brief_.batch,
                                sigma,
                                {},
                                false}),
                by_magnitude);
  search.is_independent = true;
  return search;
}

int Schedule::least_population(int multiple) const {
  const int n = brief_.dimensions();
  return std::min(std::max(brief_.batch, multiple * Cmaes::default_population(n)),
                  Cmaes::largest_population(n));
}

// A plain swarm has the draws that it has on a back end.
Search Schedule::flight(double calls_left) const {
  const Plan& plan = brief_.plan;
  int limit = plan.iterations;
  if (std::isfinite(calls_left)) {
    const double searches =
        brief_.is_plain() ? 1 : std::min(plan.restarts + 1.0 + started_before - started, 2.0);
    const auto own = static_cast<std::int64_t>(calls_left / searches);
    const int polish = search::polish_share(plan, 1000 + 20 * std::min(brief_.dimensions(), 1000));
    limit = std::max(search::affordable_iterations(plan, own - polish, limit), 0);
  }
  const Rules<double> rules(plan);
  Search search(Kind::flight,
                ParticleSwarm<double>({plan.particles, plan.topology, plan.boundary, rules.motion,
                                       rules.stop, rules.intervals},
                                      search::restart_stream(plan.seed, 0, started), limit));
  search.is_independent = true;
  return search;
}

// It starts at the best point while that is new, and has more patience if it is not. Every other
// search from the same cost starts at random, and so can confirm it.
Search Schedule::axes(const Solution& best) {
  constexpr int kMostRepeats = 4;
  const int turn = account(Kind::axes).turns;
  const bool by_magnitude = brief_.goes_by_magnitude(turn);
  Box box = brief_.box(by_magnitude);
  axes_repeats_ = best.cost < axes_cost_ ? 0 : axes_repeats_ + 1;
  axes_cost_ = best.cost;
  const bool is_fresh =
      axes_repeats_ > kMostRepeats || (axes_repeats_ > 0 && axes_repeats_ % 2 == 0);
  const int patience = kPatienceOfAxes
                       << std::min(turn, is_fresh ? 2 : 2 + (axes_repeats_ + 1) / 2);
  const bool is_greedy = has_only_steps() && axes_repeats_ == 0;
  Point place =
      is_fresh ? random_place(box, Kind::axes, 1) : brief_.frame(by_magnitude).place_of(best.x);
  Search search(Kind::axes,
                AxisSearch(std::move(box), std::move(place),
                           is_greedy ? kPatienceOnSteps : patience, is_greedy),
                by_magnitude);
  search.is_independent = is_fresh;
  return search;
}

Search Schedule::polish(const Point& x, bool by_magnitude) const {
  return {
      Kind::polish,
      Sqp(brief_.box(by_magnitude), brief_.frame(by_magnitude).place_of(x), brief_.batch, noise_),
      by_magnitude};
}

// A gradient stalls at a kink. CMA-ES goes on from there, in the shape that the descent has learnt.
Search Schedule::kink_polish(const Point& x, bool by_magnitude, double sigma, MatrixXd curvature) {
  const int population = least_population(1);
  const Stream draws = stream(Kind::kink_polish);
  ++account(Kind::kink_polish).turns;
  return {Kind::kink_polish,
          SurrogateCmaes({brief_.box(by_magnitude), brief_.frame(by_magnitude).place_of(x), draws,
                          population, brief_.batch, sigma, std::move(curvature), true}),
          by_magnitude};
}

std::vector<Search> Schedule::around(const Point& x) {
  std::vector<Search> searches;
  const bool by_magnitude = brief_.goes_by_magnitude(0);
  if (brief_.is_noisy) home_ = x;
  if (!brief_.plan.polish || brief_.dimensions() == 0 || brief_.is_noisy) return searches;
  if (brief_.has_continuous) searches.push_back(polish(x, by_magnitude));
  if (!brief_.is_plain() && std::isinf(brief_.patterns)) {
    searches.push_back(kink_polish(x, by_magnitude, kLocalSigmas.upper, {}));
  }
  return searches;
}

void Schedule::learn_from(const Search& search) {
  const auto* const sqp = std::get_if<Sqp>(&search.method);
  if (sqp != nullptr && !noise_) noise_ = sqp->first_noise();
}

std::optional<Search> Schedule::follow(const Search& ended, bool is_best) {
  const auto* sqp = std::get_if<Sqp>(&ended.method);
  if (!brief_.plan.polish || !brief_.has_continuous || brief_.is_noisy ||
      std::isinf(ended.best.cost) || ended.kind == Kind::kink_polish) {
    return std::nullopt;
  }
  if (sqp == nullptr) {
    // CMA-ES finds the bottom by itself.
    const bool needs_it =
        (ended.is_independent && !std::holds_alternative<SurrogateCmaes>(ended.method)) ||
        !ended.best.is_feasible();
    if (!(is_best || needs_it) || is_left_out(Kind::polish)) return std::nullopt;
    return polish(ended.best.x, ended.by_magnitude);
  }
  const bool has_moved = sqp->stride() > 0 || brief_.swarm.restarts;
  if (!is_best || !has_moved || sqp->has_converged() || brief_.is_plain() ||
      is_left_out(Kind::kink_polish)) {
    return std::nullopt;
  }
  const double sigma = kLocalSigmas.clamp(kStridesInASigma * sqp->stride());
  return kink_polish(ended.best.x, ended.by_magnitude, sigma, sqp->curvature().matrix());
}

}  // namespace swarmfit::black_box
