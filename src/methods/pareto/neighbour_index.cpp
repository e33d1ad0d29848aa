#include "methods/pareto/neighbour_index.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace swarmfit::pareto {

void NeighbourIndex::rebuild(std::vector<Vector> places) {
  constexpr double kSmallestBlock = 16;
  places_ = std::move(places);
  blocks_.clear();
  block_of_.resize(places_.size());
  std::vector<int> numbers(places_.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  // Blocks of this size balance the time for the blocks against that for their points.
  split(numbers, static_cast<std::size_t>(std::max(std::sqrt(numbers.size()), kSmallestBlock)));
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the points
void NeighbourIndex::split(std::span<int> numbers, std::size_t largest) {
  Block block;
  std::size_t widest = 0;
  double width = 0;
  for (std::size_t i = 0; i < objectives_ && !numbers.empty(); ++i) {
    const auto [low, high] =
        std::ranges::minmax(numbers, {}, [&](int number) { return places_[number][i]; });
    block.lowest[i] = places_[low][i];
    block.centre[i] = std::midpoint(places_[low][i], places_[high][i]);
    if (places_[high][i] - places_[low][i] <= width) continue;
    width = places_[high][i] - places_[low][i];
    widest = i;
  }
  if (numbers.size() > largest) {
    const std::size_t half = numbers.size() / 2;
    std::ranges::nth_element(numbers, numbers.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](int number) { return places_[number][widest]; });
    split(numbers.first(half), largest);
    split(numbers.subspan(half), largest);
    return;
  }
  for (const int number : numbers) block_of_[number] = blocks_.size();
  block.numbers.assign(numbers.begin(), numbers.end());
  blocks_.push_back(std::move(block));
}

std::size_t NeighbourIndex::nearest_block(const Vector& place) const {
  std::size_t nearest = 0;
  auto least = infinity<double>();
  for (std::size_t k = 0; k < blocks_.size(); ++k) {
    const double distance = squared_distance(place, blocks_[k].centre, objectives_);
    nearest = distance < least ? k : nearest;
    least = std::min(distance, least);
  }
  return nearest;
}

void NeighbourIndex::add(const Vector& place) {
  Block& block = blocks_[block_of_.emplace_back(nearest_block(place))];
  block.numbers.push_back(static_cast<int>(places_.size()));
  for (std::size_t i = 0; i < objectives_; ++i)
    block.lowest[i] = std::min(block.lowest[i], place[i]);
  places_.push_back(place);
}

void NeighbourIndex::remove(int number) {
  const int last = static_cast<int>(places_.size()) - 1;
  std::erase(blocks_[block_of_[number]].numbers, number);
  std::ranges::replace(blocks_[block_of_[last]].numbers, last, number);
  places_[number] = places_[last];
  block_of_[number] = block_of_[last];
  places_.pop_back();
  block_of_.pop_back();
}

template <std::size_t kSize>
void NeighbourIndex::survey_in(const Vector& place, int without, Surroundings& found) const {
  Vector corner;
  corner.fill(infinity<double>());
  const auto is_within = [&](const Vector& other) {
    bool is_so = true;
    for (std::size_t i = 0; i < kSize; ++i) is_so &= other[i] <= corner[i];
    return is_so;
  };
  // Returns false at a point that dominates the place.
  const auto read = [&](const Block& block) {
    if (!is_within(block.lowest)) return true;
    for (const int number : block.numbers) {
      const Vector& other = places_[number];
      if (!is_within(other) || number == without) continue;
      int worse = 0;
      std::size_t where = 0;
      for (std::size_t i = 0; i < kSize; ++i) {
        worse += other[i] > place[i] ? 1 : 0;
        where = other[i] > place[i] ? i : where;
      }
      if (worse == 0) return false;
      if (worse == 1) corner[where] = other[where];
      found.numbers.push_back(number);
    }
    return true;
  };
  found.numbers.clear();
  found.places.clear();
  found.is_dominated = true;
  // The nearest blocks come first, since they shrink the corner most.
  const std::size_t home = without == kNobody ? nearest_block(place) : block_of_[without];
  for (std::size_t way = 0; way <= home || home + way < blocks_.size(); ++way) {
    if (way <= home && !read(blocks_[home - way])) return;
    if (way > 0 && home + way < blocks_.size() && !read(blocks_[home + way])) return;
  }
  found.is_dominated = false;
  found.corner = corner;
  std::erase_if(found.numbers, [&](int number) { return !is_within(places_[number]); });
  for (const int number : found.numbers) found.places.push_back(places_[number]);
}

// The places are 0 beyond their objectives, so a larger size gives the same result.
void NeighbourIndex::survey(const Vector& place, int without, Surroundings& found) const {
  if (objectives_ <= 2) {
    survey_in<2>(place, without, found);
  } else if (objectives_ == 3) {
    survey_in<3>(place, without, found);
  } else if (objectives_ <= kMostObjectives / 2) {
    survey_in<kMostObjectives / 2>(place, without, found);
  } else {
    survey_in<kMostObjectives>(place, without, found);
  }
}

}  // namespace swarmfit::pareto
