#include "methods/integer_moves.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace swarmfit::inline methods {

Branching::Node leaf_at(std::span<const Ladder> ladders, std::vector<double> point) {
  Branching::Node leaf{{}, std::move(point)};
  for (const Ladder& ladder : ladders) {
    double& rung = leaf.point[ladder.axis];
    rung = std::clamp(std::round(rung), 0.0, ladder.rungs() - 1);
    leaf.ranges.push_back({rung, rung});
  }
  return leaf;
}

Branching::Node node_near(std::span<const Ladder> ladders, std::vector<double> point, Draws draws) {
  constexpr double kShareOfSteps = 0.2;
  constexpr double kShareOfShifts = 0.3;
  constexpr double kShareOfSwaps = 0.2;
  constexpr double kMostReleased = 16;
  const auto count = static_cast<double>(ladders.size());
  const auto pick = [&] {
    return std::min(static_cast<std::size_t>(draws.share() * count), ladders.size() - 1);
  };
  const Ladder& first = ladders[pick()];
  double& one = point[first.axis];
  // A partner that is on the same rung has nothing to swap, and seldom anything to shift.
  std::size_t partner = pick();
  for (int tries = 0; tries < 3 && point[ladders[partner].axis] == one; ++tries) partner = pick();
  double& other = point[ladders[partner].axis];
  const double way = one == 0 || (one < first.rungs() - 1 && draws.share() < 0.5) ? 1 : -1;

  const double kind = draws.share();
  std::size_t released = 0;
  if (kind < kShareOfSteps) {
    one += way;
  } else if (kind < kShareOfSteps + kShareOfShifts) {
    one += way;
    if (&other != &one) other -= way;
  } else if (kind < kShareOfSteps + kShareOfShifts + kShareOfSwaps) {
    std::swap(one, other);
  } else {
    released = 2 + static_cast<std::size_t>(draws.share() * std::min(count, kMostReleased));
  }

  Branching::Node node = leaf_at(ladders, std::move(point));
  node.is_local = true;
  for (std::size_t k = 0; k < released; ++k) {
    const std::size_t i = pick();
    node.ranges[i] = {0, ladders[i].rungs() - 1};
  }
  return node;
}

}  // namespace swarmfit::inline methods
