// The graph has no operation that joins vectors, so a table chooses between the parts.
#include "formula/join.hpp"

#include <algorithm>
#include <vector>

#include "formula/elementwise.hpp"

namespace swarmfit::formula {
namespace {

Shape joined_shape(std::span<const Value> parts, const Loop& loop) {
  std::vector<std::int64_t> sizes(count_passes(loop));
  for (const Value& part : parts) {
    for (int pass = 0; pass < std::ssize(sizes); ++pass) sizes[pass] += part.shape().size(pass);
  }
  return Shape::vectors(sizes, loop);
}

Value joined_numbers(std::span<const Value> parts, const Shape& shape) {
  std::vector<double> all(shape.total());
  std::vector<int> filled(shape.passes());
  for (const Value& part : parts) {
    const std::vector<double> numbers = part.numbers();
    for (int pass = 0; pass < shape.passes(); ++pass) {
      std::copy_n(numbers.begin() + part.shape().start(pass), part.shape().size(pass),
                  all.begin() + shape.start(pass) + filled[pass]);
      filled[pass] += part.shape().size(pass);
    }
  }
  return Value::known(parts[0].graph(), std::move(all), shape, source_of(parts));
}

Value joined_elements(std::span<const Value> parts) {
  const Loop loop = loop_of(parts);
  const bool is_known = are_known(parts);
  if (!is_known && std::ranges::all_of(parts, splits_cheaply)) {
    std::vector<Expr> items;
    for (const Value& part : parts) {
      part.graph().spend(part.shape().size());
      for (int i = 0; i < part.shape().size(); ++i) items.push_back(part.element(i));
    }
    if (!items.empty()) return Value::list(std::move(items), loop);
  }
  const Shape shape = joined_shape(parts, loop);
  std::vector<Value> filled;
  for (const Value& part : parts) {
    if (part.shape().total() > 0) filled.push_back(part.inside(loop));
  }
  if (filled.empty()) return parts[0];
  return is_known ? joined_numbers(filled, shape) : Value(joined_node(filled, loop), shape);
}

}  // namespace

Value join(std::span<const Value> parts) {
  Value joined = joined_elements(parts);
  if (joined.has_numbers()) return joined;
  std::vector<Range> ranges;
  for (const Value& part : parts) {
    const std::optional<Range> range = part.whole_range();
    if (!range) return joined;
    if (!joined.shape().loop) ranges.insert(ranges.end(), part.shape().size(), *range);
    if (joined.shape().loop) ranges.push_back(*range);
  }
  const Value promised = joined.whole_within(std::move(ranges));
  // In a loop the ranges are one for each part, so they are merged into one for all.
  return joined.shape().loop ? joined.whole_within({promised.whole_range().value()}) : promised;
}

// Halving the list keeps the work near its length.
Expr joined_node(std::span<const Value> parts, const Loop& loop) {
  if (parts.size() == 1) return parts[0].node();
  const auto half = [&](std::span<const Value> some) {
    return some.size() == 1 ? some[0] : Value(joined_node(some, loop), joined_shape(some, loop));
  };
  const Value left = half(parts.first(parts.size() / 2));
  const Value right = half(parts.subspan(parts.size() / 2));
  std::vector<double> is_left;
  std::vector<int> from_left;
  std::vector<int> from_right;
  for (int pass = 0; pass < count_passes(loop); ++pass) {
    const int split = left.shape().size(pass);
    for (int i = 0; i < split + right.shape().size(pass); ++i) {
      is_left.push_back(i < split ? 1 : 0);
      // The side that is not chosen reads its nearest element.
      from_left.push_back(std::max(left.shape().start(pass) + std::min(i, split - 1), 0));
      from_right.push_back(
          std::min(right.shape().start(pass) + std::max(i - split, 0), right.shape().total() - 1));
    }
  }
  const Expr condition = left.graph().list(is_left);
  const Expr yes = left.gather(from_left);
  return select(condition, yes, right.gather(from_right));
}

}  // namespace swarmfit::formula
