#include "apps/fit/policy.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "apps/fit/polish.hpp"

namespace swarmfit::fit {
namespace {

// A polish evaluates its first point, and again with the linear parameters solved for. Its record
// counts neither.
constexpr int kFirstEvaluations = 2;

// One of a few curves gets so many searches once there is any sign of several minima, and then so
// many must agree.
constexpr int kThoroughSearches = 256;
constexpr int kThoroughAgreement = 8;
// As shares of a constant's cost: a fit that is exact, and one that explains nothing.
constexpr double kPerfect = 1e-20;
constexpr double kFlat = 0.99;
// Beyond this inflation of a variance, the data do not determine the parameters.
constexpr double kUndetermined = 1e12;

bool is_doubtful(const Setup& setup, std::span<const double> record) {
  const std::vector<Bounds>& bounds = polish_of(setup.plan.problem).bounds;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (is_at_bound(record[kCoordinates + i], bounds[i].lower, bounds[i].upper)) return true;
  }
  return !(record[kInflation] < kUndetermined);
}

// Equal costs at different points are aliases of a frequency, or peaks that have swapped names. The
// broader minimum is the likelier, and after that the lower parameters come first, so that the seed
// does not decide.
bool wins_tie(const Setup& setup, std::span<const double> record, std::span<const double> known) {
  constexpr double kClearlyBroader = 4;
  constexpr double kClearlyApart = 1e-4;
  const std::vector<Bounds>& bounds = polish_of(setup.plan.problem).bounds;
  const std::size_t size = bounds.size();
  if (!(std::max(record[kInflation], known[kInflation]) < kUndetermined)) {
    return record[kCost] < known[kCost];
  }
  double broader = 1;
  for (std::size_t i = kCoordinates + size; i < kCoordinates + 2 * size; ++i) {
    broader *= record[i] / known[i];
  }
  if (broader > kClearlyBroader || broader < 1 / kClearlyBroader) return broader > 1;
  for (std::size_t i = 0; i < size; ++i) {
    const double lower = known[kCoordinates + i] - record[kCoordinates + i];
    if (std::abs(lower) > kClearlyApart * bounds[i].width()) return lower > 0;
  }
  return record[kCost] < known[kCost];
}

}  // namespace

search::SwarmWork swarm_work(const Setup& setup, const OpenCurves& curves) {
  const std::size_t size = setup.plan.problem.form.row_size();
  const bool has_starts = std::ranges::any_of(
      setup.model.space().axes(), [](const Axis& axis) { return is_number(axis.start); });
  const auto pack = [&setup, &curves, size](std::span<const search::SwarmTask> tasks,
                                            std::span<double> rows) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const std::span<double> row = rows.subspan(i * size, size);
      if (i > 0 && tasks[i - 1].problem == tasks[i].problem) {
        std::copy_n(row.data() - size, size, row.begin());
      } else {
        curves.with(tasks[i].problem).pack(setup.layout, tasks[i].problem, row);
      }
    }
  };
  const auto begin = [&setup, has_starts](const search::SwarmTask& task, std::span<double> head) {
    head[kAcrossMagnitudes] = !setup.is_plain() && task.number % 2 == 1 ? 1 : 0;
    head[kFromStart] = has_starts && task.number == 0 ? 1 : 0;
    return true;
  };
  const int polish = search::polish_share(setup.plan, kPolishEvaluations);
  return {.pack = pack,
          .work_to_pack = 1000 + 30.0 * static_cast<double>(size),
          .begin = begin,
          .head_size = kFromStart + 1,
          .polish_evaluations = std::max(polish - kFirstEvaluations, 0)};
}

bool agree(double a, double b, const Summary& summary) {
  constexpr double kShare = 1e-6;
  constexpr double kNoiseMargin = 100;
  const double lower = std::min(a, b);
  return std::abs(a - b) <=
         kShare * lower + kNoiseMargin * rounding_noise(lower, summary.rounding_cost);
}

bool Demands::is_typical(const Setup& setup, std::span<const double> record,
                         const Summary& summary) const {
  const std::vector<Bounds>& bounds = polish_of(setup.plan.problem).bounds;
  const double per_point = record[kCost] / static_cast<double>(summary.points);
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const double variance = record[kCoordinates + bounds.size() + i] * per_point;
    if (variance > square(bounds[i].width())) return false;
  }
  return !is_doubtful(setup, record) && record[kCost] / summary.flat_cost <= typical_share &&
         per_point <= typical_cost;
}

Policy::Policy(const Setup& setup, const OpenCurves& curves, search::SwarmRunner& runner,
               const runtime::Context& context, const Demands& demands)
    : BatchPolicy(runner, context, setup.plan.problem.record_size(),
                  search::polish_share(setup.plan, kPolishEvaluations), setup.shares_searches()),
      setup_(setup),
      curves_(curves),
      demands_(demands),
      most_(most_searches(setup.plan)) {}

int Policy::most_searches(const Plan& plan) {
  const std::int64_t allowed = std::min(plan.restarts, 1 << 30) + 1;
  if (!plan.evaluations) return static_cast<int>(allowed);
  const std::int64_t of_one = search::swarm_evaluations(plan, plan.iterations) + kPolishEvaluations;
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
  return result;
}

int Policy::more_searches(std::size_t row) {
  const Summary& summary = curves_.summary(first() + row);
  const int searches = effort(row).searches;
  const int agreeing = effort(row).agreeing;
  if (summary.status != Status::ok) return 0;
  if (searches == 0) return std::min(demands_.if_typical, most_);
  const std::span<const double> record = best(row);
  const double cost = record[kCost];
  if (cost <= plan().stop.target) return 0;

  const bool is_perfect = cost <= kPerfect * summary.flat_cost || agree(cost, 0, summary);
  // Searches that all miss a narrow feature agree too, on a fit that explains nothing.
  const bool is_flat = !is_perfect && cost > kFlat * summary.flat_cost;
  int wanted = 0;
  if (!setup_.is_plain() && setup_.count() <= kFewCurves) {
    const bool is_unanimous = agreeing == searches && (is_perfect || !is_doubtful(setup_, record));
    const bool is_confirmed =
        searches >= kThoroughSearches && (is_perfect || agreeing >= kThoroughAgreement);
    const bool is_done = is_flat ? searches >= 4 * kThoroughSearches : is_unanimous || is_confirmed;
    wanted = is_done && searches >= demands_.if_typical ? 0 : searches;
  } else if (is_flat && is_doubtful(setup_, record)) {
    wanted = searches;
  } else if (!is_perfect) {
    const int needed =
        demands_.is_typical(setup_, record, summary) ? demands_.if_typical : demands_.if_odd;
    wanted = agreeing < needed ? std::max(needed - agreeing, searches / 2) : 0;
  }
  return std::min(wanted, most_ - searches);
}

void Policy::keep(std::size_t row, const Progress<double>& /*swarm*/,
                  std::span<const double> record) {
  Effort& spent = effort(row);
  spent.evaluations +=
      static_cast<std::int64_t>(record[kEvaluations]) +
      std::min(search::polish_share(plan(), kPolishEvaluations), kFirstEvaluations);
  const std::span<double> known = best(row);
  const bool is_first = !std::isfinite(known[kCost]);
  const bool agrees =
      !is_first && agree(record[kCost], known[kCost], curves_.summary(first() + row));
  if (agrees) ++spent.agreeing;
  const bool wins = agrees && plan().polish ? wins_tie(setup_, record, known)
                                            : is_first || improves(record[kCost], known[kCost]);
  if (!wins) return;
  if (!agrees) spent.agreeing = std::isfinite(record[kCost]) ? 1 : 0;
  std::ranges::copy(record, known.begin());
}

}  // namespace swarmfit::fit
