#include "apps/fit/policy.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace swarmfit::fit {
namespace {

constexpr std::size_t kTrialCurves = 48;
constexpr int kTrialSearches = 24;
constexpr int kMostNeeded = 24;
// For one of a few curves, once there is any sign of several minima.
constexpr int kThoroughSearches = 256;
// The share of curves that may end in a wrong minimum, as far as the trial can foresee.
constexpr double kAllowedMisses = 3e-4;

double share_of(double cost, const Summary& summary) { return cost / summary.flat_cost; }
double cost_per_point(double cost, const Summary& summary) {
  return cost / static_cast<double>(summary.points);
}

double upper_decile(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() * 9 / 10];
}

// A wrong minimum of one trial curve, and the chance that a search finds it before the best.
struct Rival {
  double chance;
  double chance_of_repeat;
  bool is_typical;
};

// The least agreement that no rival is likely to reach first.
int needed_against(const std::vector<Rival>& rivals, bool typical, int least, std::size_t curves) {
  for (int needed = least; needed < kMostNeeded; ++needed) {
    double misses = 0;
    for (const Rival& rival : rivals) {
      if (rival.is_typical != typical) continue;
      misses += rival.chance * std::pow(rival.chance_of_repeat, needed - 1);
    }
    if (misses <= kAllowedMisses * static_cast<double>(curves)) return needed;
  }
  return kMostNeeded;
}

}  // namespace

bool agree(double a, double b, const Summary& summary) {
  const double lower = std::min(a, b);
  return std::abs(a - b) <= 1e-6 * lower + 100 * rounding_noise(lower, summary.rounding_cost);
}

Policy::Policy(const Setup& setup, Searcher& searcher)
    : setup_(setup), most_(searcher.most_searches()) {
  if (setup.is_plain()) {
    needed_if_typical_ = needed_if_odd_ = most_;
  } else if (setup.count() <= kFewCurves) {
    is_thorough_ = true;
  } else if (most_ >= kTrialSearches) {
    learn(searcher);
  } else {
    needed_if_typical_ = needed_if_odd_ = 2;
  }
}

void Policy::learn(Searcher& searcher) {
  std::vector<Search> searches;
  // Spread over the table, whose order often means something.
  const std::size_t stretches = std::min(kTrialCurves, setup_.count() / 4);
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    std::size_t curve = stretch * setup_.count() / stretches;
    const std::size_t end = (stretch + 1) * setup_.count() / stretches;
    while (curve < end && setup_.samples.summary(curve).status != Status::ok) ++curve;
    for (int number = 0; curve < end && number < kTrialSearches; ++number)
      searches.push_back({curve, number});
  }
  std::vector<std::vector<double>> records(searches.size());
  const auto keep = [&](std::size_t place, std::span<const double> record,
                        std::int64_t /*evaluations*/) {
    records[place].assign(record.begin(), record.end());
    if (std::isnan(record[kCost])) records[place][kCost] = infinity<double>();
  };
  searcher.engine().allot(0, stretches, setup_.count());
  const checkpoint::Checkpoint::Blind blind(searcher.engine().observer().checkpoint);
  std::size_t done = 0;
  if (!searcher.run(searches, done, keep, false)) return;

  const std::size_t curves = searches.size() / kTrialSearches;
  const auto records_of = [&](std::size_t i) {
    return std::span(records).subspan(i * kTrialSearches, kTrialSearches);
  };
  const auto summary_of = [&](std::size_t i) {
    return setup_.samples.summary(searches[i * kTrialSearches].curve);
  };
  std::vector<double> shares;
  std::vector<double> costs;
  for (std::size_t i = 0; i < curves; ++i) {
    std::ranges::sort(records_of(i), {}, [](const auto& record) { return record[kCost]; });
    shares.push_back(share_of(records_of(i)[0][kCost], summary_of(i)));
    costs.push_back(cost_per_point(records_of(i)[0][kCost], summary_of(i)));
  }
  // Costs scatter less the more points they sum.
  const double slack = std::min(1 + 12.0 / setup_.layout.terms, 1.5);
  typical_share_ = 1.5 * upper_decile(shares);
  typical_cost_ = slack * upper_decile(costs);

  std::vector<Rival> rivals;
  for (std::size_t i = 0; i < curves; ++i) {
    const auto sorted = records_of(i);
    double best = 0;
    for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
      for (end = first + 1;
           end < sorted.size() && agree(sorted[first][kCost], sorted[end][kCost], summary_of(i));)
        ++end;
      const auto count = static_cast<double>(end - first);
      if (first == 0) {
        best = count;
        continue;
      }
      // A minimum that was found once may be one of very many.
      rivals.push_back({count / (count + best), (count - 1) / (count - 1 + best),
                        is_typical(sorted[first], summary_of(i))});
    }
  }
  needed_if_typical_ = needed_against(rivals, true, 1, curves);
  needed_if_odd_ = needed_against(rivals, false, std::max(needed_if_typical_, 2) + 2, curves);
}

bool Policy::is_doubtful(std::span<const double> record) const {
  const std::vector<Bounds>& bounds = polish_of(setup_.plan.problem).bounds;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (is_at_bound(record[kCoordinates + i], bounds[i].lower, bounds[i].upper)) return true;
  }
  return !(record[kInflation] < 1e12);
}

bool Policy::is_typical(std::span<const double> record, const Summary& summary) const {
  const std::vector<Bounds>& bounds = polish_of(setup_.plan.problem).bounds;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const double variance =
        record[kCoordinates + bounds.size() + i] * cost_per_point(record[kCost], summary);
    if (variance > square(bounds[i].upper - bounds[i].lower)) return false;
  }
  return !is_doubtful(record) && share_of(record[kCost], summary) <= typical_share_ &&
         cost_per_point(record[kCost], summary) <= typical_cost_;
}

int Policy::more_searches(const Standing& standing, std::span<const double> best,
                          const Summary& summary) const {
  const auto [searches, agreeing, evaluations] = standing;
  if (searches == 0) return std::min(needed_if_typical_, most_);
  const double cost = best[kCost];
  const bool is_perfect = cost <= 1e-20 * summary.flat_cost || agree(cost, 0, summary);
  if (cost <= setup_.plan.stop.target) return 0;

  int wanted = 0;
  // Searches that all miss a narrow feature agree too, on a fit that explains nothing.
  const bool is_flat = !is_perfect && cost > 0.99 * summary.flat_cost;
  if (is_thorough_) {
    const bool is_unanimous = agreeing == searches && (is_perfect || !is_doubtful(best));
    const bool is_confirmed = searches >= kThoroughSearches && (is_perfect || agreeing >= 8);
    const bool is_done = is_flat ? searches >= 4 * kThoroughSearches : is_unanimous || is_confirmed;
    wanted = is_done && searches >= needed_if_typical_ ? 0 : searches;
  } else if (is_flat && is_doubtful(best)) {
    wanted = searches;
  } else if (!is_perfect) {
    const int needed = is_typical(best, summary) ? needed_if_typical_ : needed_if_odd_;
    wanted = agreeing < needed ? std::max(needed - agreeing, searches / 2) : 0;
  }
  return std::min(wanted, most_ - searches);
}

}  // namespace swarmfit::fit
