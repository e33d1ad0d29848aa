#include "apps/minimize/each/demands.hpp"

#include <algorithm>
#include <vector>

namespace swarmfit::each {
namespace {

// So many descents from random points confirm a minimum. A thorough search wants more, since no
// trial has told it how many minima to expect.
constexpr int kConfirming = 3;
constexpr int kThoroughlyConfirming = 8;
// The least for a row whose descents end in different minima, and for one that looks wrong.
constexpr int kAfterDissent = 16;
constexpr int kIfOdd = 32;
// The least and the most of a thorough search, unless the row itself asks for more.
constexpr int kLeastThorough = 8;
constexpr int kMostThorough = 64;
// The least for a row whose best is not confirmed.
constexpr int kLeastPatience = 128;
// Any job may spend so many operations on being thorough. It is under a second of one thread.
constexpr double kWorkToSpare = 4e9;

int affordable(const Setup& setup, double work, std::size_t rows, int least, int most) {
  const double descents = work / (static_cast<double>(rows) * setup.descent_work());
  return static_cast<int>(std::clamp<double>(descents, least, most));
}

// From the descents that some rows took to find their best. If the rows that need more thin out
// exponentially, about one in ten thousand is left three times as far beyond the 95th percentile as
// that is beyond the median.
int enough_for_nearly_all(std::vector<int> needs) {
  std::ranges::sort(needs, std::greater{});
  const int high = needs[needs.size() / 20];
  return high + std::max(3 * (high - needs[needs.size() / 2]), high / 2 + 1);
}

}  // namespace

int Demands::wanted(const Effort& effort, bool is_feasible) const {
  const auto found_at = static_cast<int>(effort.work_to_best);
  int count = least;
  if (effort.searches == 0) return count;
  if (effort.agreeing < effort.searches) count = std::max({count, kAfterDissent, 2 * found_at});
  if (effort.agreeing < std::min(confirming, effort.searches)) count = std::max(count, patience);
  return is_feasible ? count : std::max(count, kIfOdd);
}

Doubt Demands::doubt(const Effort& effort, const Settings& settings) const {
  constexpr int kLeastAgreement = 3;
  const bool is_unanimous = effort.stop == Stop::stall && effort.agreeing == effort.searches;
  if (effort.stop == Stop::target || is_unanimous ||
      effort.agreeing >=
          std::min(kLeastAgreement, effort.stop == Stop::stall ? confirming : kLeastAgreement)) {
    return Doubt::none;
  }
  const bool is_limited = effort.stop == Stop::iterations && settings.swarm.restarts;
  return is_limited || is_a_budget(effort.stop) ? Doubt::cut_short : Doubt::unconfirmed;
}

std::size_t trial_rows(const Setup& setup) {
  constexpr std::size_t kMost = 64;
  constexpr std::size_t kRowsForEach = 8;
  const std::size_t rows = setup.table.rows;
  return rows < 2 * kMost ? 0 : std::min(rows / kRowsForEach, kMost);
}

Demands thorough_demands(const Setup& setup) {
  // Hops mend one coordinate at a time, so more dimensions need more of them.
  constexpr int kHopsOfADimension = 200;
  constexpr int kMostPatientDimensions = 20;
  // Factors on those. No descent moves an integer, so hops have to do it all.
  constexpr int kForIntegers = 3;
  constexpr int kIfCheap = 4;
  const std::size_t rows = trial_rows(setup) > 0 ? trial_rows(setup) : setup.table.rows;
  // A large job can also spare about one descent for each row.
  const double of_job = static_cast<double>(setup.table.rows) * setup.descent_work();
  const bool has_integers = std::ranges::any_of(setup.model.axes(), &Axis::discrete);
  const int hops = kHopsOfADimension * std::min(setup.form().dimensions, kMostPatientDimensions) *
                   (has_integers ? kForIntegers : 1);
  return {.least = affordable(setup, std::max(kWorkToSpare, of_job), rows, kLeastThorough,
                              kMostThorough),
          .patience = affordable(setup, kWorkToSpare, rows, hops, kIfCheap * hops),
          .confirming = kThoroughlyConfirming};
}

Demands demands_after_trial(const Setup& setup, std::span<const Effort> trial) {
  std::vector<int> needs;
  for (const Effort& effort : trial) {
    if (effort.work_to_best > 0) needs.push_back(static_cast<int>(effort.work_to_best));
  }
  Demands demands{.confirming = kConfirming};
  demands.least =
      std::max(affordable(setup, kWorkToSpare, setup.table.rows, kConfirming, kMostThorough),
               needs.empty() ? kIfOdd : enough_for_nearly_all(needs));
  // Where many rows reach the goal, one that does not has probably stuck in a false minimum.
  constexpr int kMany = 8;
  demands.expects_goal =
      kMany * std::ranges::count(trial, Stop::target, &Effort::stop) >= std::ssize(needs);
  if (demands.expects_goal) demands.least = std::max(demands.least, kIfOdd);
  demands.patience = std::max(demands.least, kLeastPatience);
  return demands;
}

}  // namespace swarmfit::each
