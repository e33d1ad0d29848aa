#include "methods/thrifty/line_search.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::inline methods {

namespace {

// A step that gains nothing at this length points the wrong way.
constexpr double kShortestLength = 1e-7;

}  // namespace

std::size_t LineSearch::best() const {
  return std::ranges::min_element(tries_, {}, &Try::second) - tries_.begin();
}

// The lowest point of the parabola through the best try and its neighbours. At the start, the slope
// stands in for a neighbour.
LineSearch::Try LineSearch::forecast() const {
  constexpr double kMostGrowth = 5;
  constexpr double kMostShrinkage = 0.1;
  if (tries_.size() == 1) return {1, slope_ / 2};
  const std::size_t lowest = best();
  const auto secant = [&](std::size_t i) {
    return (tries_[i + 1].second - tries_[i].second) / (tries_[i + 1].first - tries_[i].first);
  };
  const std::size_t middle = std::min(lowest, tries_.size() - 2);
  const auto [here, value] = tries_[middle];
  const double left = middle == 0 ? 0 : tries_[middle - 1].first;
  const double right = tries_[middle + 1].first;
  const double before = middle == 0 ? slope_ : secant(middle - 1);
  const double bend = (secant(middle) - before) / (right - left);
  if (!std::isfinite(bend))
    return {std::lerp(here, right, 0.3), value + 0.3 * before * (right - here)};
  const double slope = before + bend * (here - left);

  double length = bend > 0 ? here - slope / (2 * bend) : kMostGrowth * right;
  length = std::min({length, kMostGrowth * right, longest_});
  if (lowest == 0) length = std::clamp(length, kMostShrinkage * right, right / 2);
  return {length, value + (length - here) * (slope + bend * (length - here))};
}

std::vector<double> LineSearch::ask(int count) const {
  const double first = forecast().first;
  std::vector<double> lengths{first};
  for (double factor = 2; std::ssize(lengths) < count; factor *= 2.5) {
    lengths.push_back(first / factor);
    if (std::ssize(lengths) < count && first * factor <= longest_)
      lengths.push_back(first * factor);
  }
  return lengths;
}

void LineSearch::tell(double length, double change) {
  const auto place = std::ranges::lower_bound(tries_, length, {}, &Try::first);
  if (place == tries_.end() || place->first != length) tries_.insert(place, {length, change});
}

bool LineSearch::is_done(double noise) const {
  constexpr std::size_t kMostTries = 12;
  if (tries_.size() == 1) return false;
  const auto [length, change] = forecast();
  if (gain() == 0) return -slope_ * length <= noise || length < kShortestLength;
  const bool is_known = std::ranges::count(tries_, length, &Try::first) > 0;
  return is_known || tries_.size() > kMostTries || !(-change - gain() > worth_ * gain() + noise);
}

}  // namespace swarmfit::inline methods
