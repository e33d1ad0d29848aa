// The arithmetic of shapes and of passes.
#include "formula/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace swarmfit::formula {

int count_passes(const Loop& loop) { return loop ? static_cast<int>(loop->parents.size()) : 1; }

std::vector<int> enclosing_passes(const Loop& inner, const Loop& outer) {
  std::vector<int> passes(count_passes(inner));
  if (!outer) return passes;
  std::iota(passes.begin(), passes.end(), 0);
  for (const Passes* loop = inner.get(); loop != outer.get(); loop = loop->outer.get()) {
    for (int& pass : passes) pass = loop->parents[pass];
  }
  return passes;
}

int within_limit(std::int64_t count) {
  if (count > kMostPasses) {
    throw FormulaError(
        fmt::format("this takes {} passes or elements, and the limit is {}", count, kMostPasses));
  }
  return static_cast<int>(count);
}

Shape Shape::vectors(std::span<const std::int64_t> sizes, Loop loop) {
  within_limit(std::reduce(sizes.begin(), sizes.end()));
  Shape shape = vector(static_cast<int>(sizes[0]), std::move(loop));
  if (std::ranges::adjacent_find(sizes, std::not_equal_to()) == sizes.end()) return shape;
  std::vector<int> starts{0};
  for (const std::int64_t size : sizes) starts.push_back(starts.back() + static_cast<int>(size));
  shape.starts = std::make_shared<const std::vector<int>>(std::move(starts));
  return shape;
}

int Shape::pass_of(int position) const {
  if (!starts) return position / size();
  return static_cast<int>(std::ranges::upper_bound(*starts, position) - starts->begin()) - 1;
}

Shape Shape::inside(const Loop& inner) const {
  if (inner == loop) return *this;
  if (!is_ragged()) {
    within_limit(std::int64_t{size()} * count_passes(inner));
    return {inner, rank, rows, columns};
  }
  std::vector<std::int64_t> sizes;
  for (const int pass : enclosing_passes(inner, loop)) sizes.push_back(size(pass));
  return vectors(sizes, inner);
}

std::string Shape::text(int pass) const {
  return rank == 2 ? fmt::format("{} by {}", rows, columns) : std::to_string(size(loop ? pass : 0));
}

}  // namespace swarmfit::formula
