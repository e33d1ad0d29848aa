#include "methods/thrifty/axis_search.hpp"

#include <numeric>

namespace swarmfit::inline methods {
namespace {

// Of the way from an axis' lowest cost to its lower quartile.
constexpr double kLeastShareOfDepth = 0.01;
// After so many unions in a row that were no gain, the axes depend on each other.
constexpr int kMostMissedUnions = 2;
// A pass goes on until this many times the turn of its last gain, and then for its patience.
constexpr double kTurnsOfLastGain = 1.3;

using Sample = std::pair<double, double>;

const Sample& lowest_of(std::span<const Sample> line) {
  return *std::ranges::min_element(line, {}, &Sample::second);
}

// A smaller gain is left to a descent.
double least_gain(std::span<const Sample> line) {
  std::vector<double> costs;
  for (const auto& [place, cost] : line) {
    if (std::isfinite(cost)) costs.push_back(cost);
  }
  if (costs.empty()) return 0;
  const auto low = costs.begin() + std::ssize(costs) / 4;
  std::ranges::nth_element(costs, low);
  return kLeastShareOfDepth * (*low - lowest_of(line).second);
}

bool is_known(std::span<const Sample> line, double place) {
  return std::ranges::binary_search(line, place, {}, &Sample::first);
}

// The bottom of the lowest parabola through three neighbours, if it is below the aim.
std::optional<double> by_parabola(std::span<const Sample> line, const Dimension& range,
                                  double aim) {
  std::optional<double> found;
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    const auto [here, cost] = line[i];
    const double before = (cost - line[i - 1].second) / (here - line[i - 1].first);
    const double after = (line[i + 1].second - cost) / (line[i + 1].first - here);
    const bool is_a_dip = before < 0 && after > 0;
    if (!is_a_dip || std::isinf(after - before)) continue;
    const double bend = (after - before) / (line[i + 1].first - line[i - 1].first);
    const double slope = before + bend * (here - line[i - 1].first);
    const double bottom = cost - slope * slope / (4 * bend);
    const double place = range.snapped(here - slope / (2 * bend));
    if (!(bottom < aim) || is_known(line, place)) continue;
    aim = bottom;
    found = place;
  }
  return found;
}

// The middle of the interval where the flattest parabola reaches the aim.
std::optional<double> by_difficulty(std::span<const Sample> line, const Dimension& range,
                                    double aim) {
  double highest = aim;
  for (const auto& [place, cost] : line)
    highest = std::isfinite(cost) ? std::max(highest, cost) : highest;
  const auto depth = [&](const Sample& sample) {
    return highest > aim ? std::sqrt(std::min(sample.second, highest) - aim) : 1;
  };
  std::optional<double> found;
  auto easiest = infinity<double>();
  for (std::size_t i = 0; i + 1 < line.size(); ++i) {
    const double difficulty =
        (depth(line[i]) + depth(line[i + 1])) / (line[i + 1].first - line[i].first);
    if (!(difficulty < easiest)) continue;
    const double place = range.snapped(std::midpoint(line[i].first, line[i + 1].first));
    if (is_known(line, place)) continue;
    easiest = difficulty;
    found = place;
  }
  return found;
}

}  // namespace

AxisSearch::AxisSearch(Box box, Point x, int patience, bool is_greedy)
    : box_(std::move(box)), patience_(patience), is_greedy_(is_greedy) {
  centre_.x = std::move(x);
}

std::optional<double> AxisSearch::next_place(std::size_t d) const {
  const Dimension& range = box_[d];
  const Line& line = lines_[d];
  const auto [best_place, best_cost] = lowest_of(line);
  if (range.kind == Dimension::Kind::name) {
    if (static_cast<double>(line.size()) >= range.cells()) return std::nullopt;
    return range.middle_of(std::fmod(range.cell_of(centre_.x[d]) + turn_ + 1, range.cells()));
  }
  if (range.is_discrete()) {
    // A walk from neighbour to neighbour would take long in a wide range, so it has few turns.
    for (const double way : {1.0, -1.0}) {
      const double place = range.middle_of(range.cell_of(best_place) + way);
      if (turn_ % 4 < 2 && !is_known(line, place)) return place;
    }
  }
  for (const double end : {range.at(0), range.at(1)}) {
    if (!is_known(line, end)) return end;
  }
  // An axis that makes no difference gets no more calls, unless there is much patience.
  const auto is_tied = [&, cost = best_cost](const Sample& sample) {
    return sample.second == cost;
  };
  if (4 * std::ssize(line) > patience_ && std::ranges::all_of(line, is_tied)) return std::nullopt;
  const double aim = best_cost - least_gain(line);
  constexpr int kTurnsForAHalving = 3;
  const auto place = turn_ % kTurnsForAHalving == 0 ? std::nullopt : by_parabola(line, range, aim);
  return place ? place : by_difficulty(line, range, aim);
}

std::vector<Point> AxisSearch::ask() {
  asked_.clear();
  if (lines_.empty()) return {centre_.x};
  std::vector<Point> points;
  if (wants_union_) {
    Point& x = points.emplace_back(box_.size());
    for (std::size_t d = 0; d < x.size(); ++d) {
      const auto [place, cost] = lowest_of(lines_[d]);
      x[d] = cost < centre_.cost ? place : centre_.x[d];
    }
    return points;
  }
  for (std::size_t d = 0; d < box_.size(); ++d) {
    if (const std::optional<double> place = next_place(d)) {
      asked_.emplace_back(d, *place);
      points.emplace_back(centre_.x)[d] = *place;
    }
  }
  // With every axis exhausted, the centre stands in until the pass ends.
  if (points.empty()) points.push_back(centre_.x);
  return points;
}

void AxisSearch::begin_pass() {
  centre_ = best_;
  lines_.clear();
  for (const double place : centre_.x) lines_.push_back({{place, centre_.cost}});
  turn_ = last_gain_ = misses_ = 0;
  wants_union_ = false;
}

void AxisSearch::end_pass() {
  // Where the axes are independent, another pass would find the same.
  is_done_ = !best_.beats(centre_) || (misses_ == 0 && turn_ > patience_);
  if (!is_done_) begin_pass();
}

void AxisSearch::judge_union(const Trial& trial) {
  wants_union_ = false;
  misses_ = trial.beats(best_) || trial.x == best_.x ? 0 : misses_ + 1;
  if (trial.beats(best_)) best_ = trial;
  if (is_greedy_) begin_pass();
  if (misses_ >= kMostMissedUnions) end_pass();
}

bool AxisSearch::tell(std::span<const Trial> trials) {
  if (lines_.empty()) {
    best_ = trials[0];
    is_done_ = !best_.is_feasible();
    begin_pass();
    return false;
  }
  if (wants_union_) {
    judge_union(trials[0]);
    return false;
  }
  ++turn_;
  for (std::size_t k = 0; k < asked_.size(); ++k) {
    const auto [d, place] = asked_[k];
    Line& line = lines_[d];
    const double cost = trials[k].is_feasible() ? trials[k].cost : infinity<double>();
    if (cost < lowest_of(line).second - least_gain(line)) {
      last_gain_ = turn_;
      wants_union_ = true;
    }
    line.insert(std::ranges::lower_bound(line, place, {}, &Sample::first), {place, cost});
    if (trials[k].beats(best_)) best_ = trials[k];
  }
  if (asked_.empty() || turn_ >= patience_ + kTurnsOfLastGain * last_gain_) end_pass();
  return true;
}

}  // namespace swarmfit::inline methods
