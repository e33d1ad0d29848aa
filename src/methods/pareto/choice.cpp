#include "methods/pareto/choice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace swarmfit::pareto {
namespace {

std::vector<Range> ranges_of(std::span<const Trial> points) {
  std::vector ranges(points[0].objectives.size(), Range{infinity<double>(), -infinity<double>()});
  for (const std::vector<double>& point : points | std::views::transform(&Trial::objectives)) {
    for (std::size_t i = 0; i < point.size(); ++i) {
      ranges[i] = {std::min(ranges[i].lower, point[i]), std::max(ranges[i].upper, point[i])};
    }
  }
  return ranges;
}

// What a search cannot tell apart in each objective.
Vector resolutions(const FrontSwarm& swarm, double tolerance) {
  constexpr double kOfSize = 1e-12;
  constexpr double kOfSpread = 1e-16;
  constexpr double kOfRange = 1e-9;
  // Leaders that are all this close together, as a share of the box, are one minimum.
  constexpr double kOfBox = 1e-5;
  const std::vector<Trial>& leaders = swarm.front().leaders();
  const Box& box = swarm.rules().box;
  const bool is_one_point = std::ranges::all_of(leaders, [&](const Trial& leader) {
    return std::ranges::all_of(std::views::iota(std::size_t{0}, box.size()), [&](std::size_t d) {
      return std::abs(leader.x[d] - leaders[0].x[d]) <= kOfBox * box[d].width();
    });
  });
  const std::vector<Range> ranges = ranges_of(leaders);
  Vector least{};
  bool is_within_tolerance = true;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const double spread = swarm.spreads()[i];
    const double size = std::abs(ranges[i].lower);
    least[i] = kOfSize * size + kOfSpread * spread + kOfRange * ranges[i].width();
    const double allowed =
        is_one_point ? kOfBox * spread : 10 * tolerance * std::min(spread, 1 + size);
    is_within_tolerance = is_within_tolerance && ranges[i].width() <= least[i] + allowed;
  }
  if (is_within_tolerance) least.fill(infinity<double>());
  return least;
}

// A leader goes if one with a lower sum of places is as good within the resolutions.
std::vector<Trial> distinct_leaders(const Front& front, const Vector& least) {
  const std::vector<Trial>& leaders = front.leaders();
  const auto rank = [&](int leader) {
    return std::pair(std::reduce(front.place(leader).begin(), front.place(leader).end()), leader);
  };
  const int best =
      std::ranges::min(std::views::iota(0, static_cast<int>(leaders.size())), {}, rank);
  std::vector<Trial> kept;
  for (int leader = 0; leader < std::ssize(leaders); ++leader) {
    const auto covers = [&](int other) {
      for (std::size_t i = 0; i < front.objectives(); ++i) {
        if (leaders[other].objectives[i] > leaders[leader].objectives[i] + least[i]) return false;
      }
      return rank(other) < rank(leader);
    };
    if (!covers(best) && std::ranges::none_of(front.neighbours(leader), covers)) {
      kept.push_back(leaders[leader]);
    }
  }
  return kept;
}

}  // namespace

std::vector<Trial> chosen_points(FrontSwarm swarm, double tolerance,
                                 std::span<const Trial> others) {
  // The dropped leaders get so many more chances, since each was judged beside others that went.
  constexpr int kPasses = 3;
  swarm.adopt(others);
  const std::vector<Trial>& leaders = swarm.front().leaders();
  if (!swarm.nearest().empty()) return {swarm.nearest()[0]};
  if (leaders.empty()) return {};
  const std::size_t most = swarm.rules().points;
  Front front = swarm.front();
  if (most < leaders.size() && most > 1) {
    front.shrink_to(most);
    for (int pass = 0; pass < kPasses; ++pass) {
      for (const Trial& leader : leaders) front.offer(leader);
    }
  }
  for (const Trial& other : others) {
    if (other.is_feasible()) front.offer_as_better(other);
  }
  std::vector<Trial> points = distinct_leaders(front, resolutions(swarm, tolerance));
  std::ranges::sort(points, {}, &Trial::objectives);
  if (most == 1) return {points[knee_of(points)]};
  return points;
}

// With each objective scaled to its range, the knee lies furthest out toward the ideal (Das, 1999).
// A front that does not bulge has none, and there the most balanced point stands in.
std::size_t knee_of(std::span<const Trial> points) {
  constexpr double kLeastBulge = 0.01;
  const std::vector<Range> ranges = ranges_of(points);
  std::vector<double> sums;
  std::vector<double> worsts;
  auto sum_of_ends = infinity<double>();
  for (const std::vector<double>& point : points | std::views::transform(&Trial::objectives)) {
    double& sum = sums.emplace_back();
    double& worst = worsts.emplace_back();
    for (std::size_t i = 0; i < point.size(); ++i) {
      const double lag =
          ranges[i].width() > 0 ? (point[i] - ranges[i].lower) / ranges[i].width() : 0;
      sum += lag;
      worst = std::max(worst, lag);
    }
    if (worst > 1 - kLeastBulge) sum_of_ends = std::min(sum_of_ends, sum);
  }
  const std::vector<double>& measure =
      std::ranges::min(sums) < sum_of_ends - kLeastBulge ? sums : worsts;
  return std::ranges::min_element(measure) - measure.begin();
}

}  // namespace swarmfit::pareto
