#include "apps/fit/trial.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "apps/fit/single_searches.hpp"

namespace swarmfit::fit {
namespace {

constexpr std::size_t kTrialCurves = 48;
constexpr int kTrialSearches = 24;
constexpr int kFewestSignals = 4;
// Noise counts as common if the batch can afford no more searches of it than this.
constexpr int kFewNoiseSearches = 3;
constexpr int kMostNeeded = 24;
// The share of curves that may end in a wrong minimum, as far as the trial can foresee.
constexpr double kAllowedMisses = 3e-4;
// A typical fit's cost is at most this many times the upper decile of the trial's.
constexpr double kMostSlack = 1.5;

// The records of the i-th curve, from the best to the worst.
std::vector<std::span<const double>> records_of(const SingleSearches& trial, std::size_t i) {
  std::vector<std::span<const double>> result(kTrialSearches);
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = trial.best(i * kTrialSearches + k);
  std::ranges::sort(result, {}, [](std::span<const double> record) { return record[kCost]; });
  return result;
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

// Each share is of a curve's searches that took it for noise.
int searches_to_see_signals(const std::vector<double>& blind_shares) {
  constexpr int kMostSearches = 128;
  for (int searches = 1; searches < kMostSearches; ++searches) {
    double misses = 0;
    for (const double share : blind_shares) misses += std::pow(share, searches);
    if (misses <= kAllowedMisses * static_cast<double>(blind_shares.size())) return searches;
  }
  return kMostSearches;
}

Demands learn(const Setup& setup, const OpenCurves& open, std::span<const std::size_t> curves,
              const SingleSearches& trial) {
  const auto best_fit = [&](std::size_t i) {
    return Fit{setup, records_of(trial, i)[0], open.summary(curves[i])};
  };
  // Curves of pure noise would teach it that every fit is poor and hard to find.
  std::vector<std::size_t> telling(curves.size());
  std::iota(telling.begin(), telling.end(), 0);
  const auto is_noise = [&](std::size_t i) { return best_fit(i).may_be_noise(); };
  const bool has_signals =
      std::ssize(telling) - std::ranges::count_if(telling, is_noise) >= kFewestSignals;
  std::vector<double> noise_costs;
  for (const std::size_t i : telling) {
    if (!is_noise(i)) continue;
    const Summary& summary = open.summary(curves[i]);
    noise_costs.push_back(summary.flat_cost / static_cast<double>(summary.points));
  }
  if (has_signals) std::erase_if(telling, is_noise);

  std::vector<double> shares;
  std::vector<double> costs;
  for (const std::size_t i : telling) {
    shares.push_back(best_fit(i).share());
    costs.push_back(best_fit(i).per_point());
  }
  Demands demands;
  demands.is_from_trial = true;
  demands.typical_share = kMostSlack * upper_decile(shares);
  // Costs scatter less the more points they sum.
  demands.typical_cost = std::min(1 + 12.0 / setup.layout.terms, kMostSlack) * upper_decile(costs);

  // The rarer noise is, the likelier it is a missed signal, and the less its searches cost.
  const auto affordable = static_cast<int>(curves.size() / (curves.size() - telling.size() + 1));
  demands.is_noise_common = has_signals && affordable <= kFewNoiseSearches;
  demands.noise_cost = upper_decile(noise_costs);

  std::vector<Rival> rivals;
  std::vector<double> blind_shares;
  for (const std::size_t i : telling) {
    const Summary& summary = open.summary(curves[i]);
    const auto sorted = records_of(trial, i);
    const auto blind = std::ranges::count_if(sorted, [&](std::span<const double> record) {
      return Fit{setup, record, summary}.may_be_noise();
    });
    // A bump earns its own searches. That no search was blind does not prove that none ever is.
    const double seen =
        demands.is_noise_common && has_bump(summary) ? 0 : static_cast<double>(blind);
    blind_shares.push_back(std::max(seen, 0.25) / kTrialSearches);
    double of_best = 0;
    for (std::size_t first = 0, end = 1; first < sorted.size(); first = end++) {
      while (end < sorted.size() && agree(sorted[first][kCost], sorted[end][kCost], summary)) ++end;
      const auto count = static_cast<double>(end - first);
      if (first == 0) {
        of_best = count;
        continue;
      }
      // A minimum that was found once may be one of very many.
      rivals.push_back({count / (count + of_best), (count - 1) / (count - 1 + of_best),
                        demands.is_typical({setup, sorted[first], summary})});
    }
  }
  demands.if_typical = needed_against(rivals, true, 1, telling.size());
  demands.if_odd =
      needed_against(rivals, false, std::max(demands.if_typical, 2) + 2, telling.size());
  if (has_signals) demands.if_noise = std::max(searches_to_see_signals(blind_shares), affordable);
  return demands;
}

}  // namespace

std::vector<std::size_t> sample_curves(const Setup& setup, std::size_t stretches,
                                       OpenCurves& open) {
  std::vector<std::size_t> curves;
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const std::size_t end = (stretch + 1) * setup.count() / stretches;
    for (std::size_t curve = stretch * setup.count() / stretches; curve < end; ++curve) {
      std::shared_ptr<const Samples> samples = setup.dataset.stretch(curve, 1);
      if (samples->summary(curve).status != Status::ok) continue;
      curves.push_back(curve);
      open.add(std::move(samples));
      break;
    }
  }
  return curves;
}

Demands demands_for(const Setup& setup, OpenCurves& open, search::SwarmRunner& runner,
                    const runtime::Context& context) {
  const int most = Policy::most_searches(setup);
  if (setup.is_plain()) return {most, most};
  if (setup.count() <= kFewCurves) return {};
  if (most < kTrialSearches) return {2, 2};
  const std::vector<std::size_t> curves =
      sample_curves(setup, std::min(kTrialCurves, setup.count() / 4), open);
  std::vector<SingleSearches::Search> searches;
  for (const std::size_t curve : curves) {
    for (int number = 0; number < kTrialSearches; ++number) searches.push_back({curve, number});
  }
  SingleSearches trial(setup, open, runner, context);
  const bool is_complete = trial.run(std::move(searches), setup.count() * kTrialSearches);
  return is_complete ? learn(setup, open, curves, trial) : Demands();
}

}  // namespace swarmfit::fit
