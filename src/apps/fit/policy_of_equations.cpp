// The part of the restart policy that is for a few curves of differential equations: where their
// hops start, and when they have had enough searches.
#include <algorithm>
#include <cmath>

#include "apps/fit/policy.hpp"
#include "methods/draws.hpp"

namespace swarmfit::fit {

// A hop keeps most of the best fit's parameters, and draws the others anew.
void Policy::aim_at_equations(std::size_t row, search::SwarmTask& task) const {
  const std::span<const double> record = best(row);
  if (!std::isfinite(record[kCost])) return;
  const bool roves = starts_at_rover(row, task.number);
  const double cost = roves ? rover_in(record).cost() : record[kCost];
  task.cost_to_beat =
      setup_.from_squares(cost, setup_.searched_points(curves_.summary(task.problem)));
  if (!is_hop(task.number)) return;
  const std::span<const double> origin =
      roves ? rover_in(record).origin() : record.last(setup_.layout.held);
  task.held.assign(origin.begin(), origin.end());
  Draws draws(task.stream, 0, 0);
  const double share = std::lerp(1.0 / setup_.layout.held, 0.5, square(draws.share()));
  task.held[draws.word() % task.held.size()] = not_a_number();
  for (double& x : task.held) x = draws.share() < share ? not_a_number() : x;
}

// Unless the rover rests, three hops of four start from it.
bool Policy::starts_at_rover(std::size_t row, int number) const {
  return is_hop(number) && number / 2 % 4 != 0 && std::isfinite(rover_in(best(row)).cost());
}

// A rover that comes to the best fit has nothing new to find there.
void Policy::tell_rover(std::size_t row, std::span<const double> record, bool agrees,
                        double noise) {
  const int searches = effort(row).searches;
  const bool is_own = starts_at_rover(row, searches - 1);
  const Rover rover = rover_in(best(row));
  if (agrees && is_own) rover.start_anew();
  if (!agrees && (is_own || !is_hop(searches - 1))) rover.offer(record, searches, noise);
}

// The commonest minimum is often not the lowest, so even many searches that agree prove little.
int Policy::wanted_of_equations(std::size_t row) const {
  constexpr int kSearchesOfAParameter = 24;
  constexpr int kUsualSearches = 112;
  constexpr int kMostAtFirst = 768;
  // So many searches must follow the last gain: the fewer if others have found the same.
  constexpr int kPatienceIfConfirmed = 32;
  constexpr int kPatience = 3072;
  constexpr int kShareUnderADeadline = 50;
  const Effort& effort = efforts()[row];
  const int searches = effort.searches;
  const int least = std::min(kSearchesOfAParameter * setup_.parameters(), kMostAtFirst);
  const int needed =
      std::max(kLeastAgreement, plan().seconds ? searches / kShareUnderADeadline : 0);
  const bool is_unanimous = effort.agreeing == searches && searches >= kRoundOfEquations;
  const bool has_lasted = !plan().seconds && searches >= effort.work_to_best + kPatience;
  const bool is_confirmed =
      effort.agreeing >= needed && searches >= effort.work_to_best + kPatienceIfConfirmed;
  // Where most searches end alike, a better minimum is unlikely to hide.
  const bool is_usual = searches >= kUsualSearches && 3 * effort.agreeing >= searches;
  if (is_unanimous || is_usual || has_lasted || (searches >= least && is_confirmed)) return 0;
  return std::max(setup_.round_on_a_gpu(), std::min(3 * searches, kRoundOfEquations));
}

}  // namespace swarmfit::fit
