// Converts between the forms of a value, and picks elements. A vector stays one node wherever it
// can.
#include "formula/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "formula/join.hpp"

namespace swarmfit::formula {
namespace {

template <class T>
std::vector<T> picked(const std::vector<T>& all, std::span<const int> positions) {
  std::vector<T> some(positions.size());
  std::ranges::transform(positions, some.begin(), [&](int position) { return all[position]; });
  return some;
}

// The positions of element i in every pass.
std::vector<int> across_passes(const Shape& shape, int i) {
  std::vector<int> positions(shape.passes());
  for (int pass = 0; pass < std::ssize(positions); ++pass) positions[pass] = shape.start(pass) + i;
  return positions;
}

}  // namespace

Value Value::list(std::vector<Expr> items, Loop loop) {
  Value value;
  value.graph_ = items.front().graph;
  value.graph_->spend(items.size());
  value.shape_ = Shape::vector(static_cast<int>(items.size()), std::move(loop));
  value.parts_ = std::make_shared<const Parts>(Parts{std::move(items), {}});
  return value;
}

Value Value::known(Graph& graph, std::vector<double> numbers, Shape shape, Source source) {
  if (shape.is_one_number() && source == Source::constants) {
    return number(graph.constant(numbers[0]));
  }
  Value value;
  value.graph_ = &graph;
  value.shape_ = std::move(shape);
  value.parts_ = std::make_shared<const Parts>(Parts{{}, std::move(numbers), source});
  return value;
}

bool Value::has_numbers() const {
  return parts_ ? std::ranges::all_of(parts_->items, &Expr::is_constant) : node_.is_constant();
}

std::vector<double> Value::numbers() const {
  if (is_known()) return parts_->numbers;
  std::vector<double> numbers(shape_.total());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = (parts_ ? parts_->items[i % parts_->items.size()] : node_).node().value;
  }
  return numbers;
}

Expr Value::node() const {
  if (!parts_) return node_;
  if (parts_->node) return parts_->node;
  if (has_numbers()) {
    return parts_->node =
               shape_.is_one_number() ? graph_->datum(numbers()[0]) : graph_->list(numbers());
  }
  std::vector<Value> items;
  for (const Expr item : parts_->items) items.emplace_back(item, Shape::number(shape_.loop));
  return parts_->node = joined_node(items, shape_.loop);
}

Expr Value::element(int i) const {
  if (rank() == 0) return node();
  if (shape_.size() == 1) i = 0;
  if (has_items()) return parts_->items[i];
  if (is_known()) return take(across_passes(shape_, i), Shape::number(shape_.loop)).node();
  return graph_->slice(node_, i, shape_.size(), shape_.loop ? shape_.passes() : 0);
}

std::vector<Expr> Value::pieces() const {
  if (shape_.total() == 0) return {};
  return has_items() ? parts_->items : std::vector{node()};
}

Expr Value::gather(std::span<const int> positions) const {
  if (is_known()) return graph_->list(picked(parts_->numbers, positions));
  const Expr all = node();
  return all.length() == 0 ? all : graph_->gather(all, positions);
}

Value Value::take(std::span<const int> positions, const Shape& shape) const {
  if (positions.empty()) return known(*graph_, {}, shape);
  if (is_known()) return known(*graph_, picked(parts_->numbers, positions), shape, source());
  if (shape.loop && has_numbers()) return known(*graph_, picked(numbers(), positions), shape);
  std::optional<Value> taken = take_items(positions, shape);
  if (!taken) {
    taken.emplace(shape.is_one_number() ? element(positions[0]) : gather(positions), shape);
  }
  if (!whole_ranges_) return *taken;
  return taken->whole_within(whole_ranges_->size() == 1 ? *whole_ranges_
                                                        : picked(*whole_ranges_, positions));
}

// Gives nothing if the result is better as one node.
std::optional<Value> Value::take_items(std::span<const int> positions, const Shape& shape) const {
  const bool is_short = shape.loop && shape.size() <= kMostUnrolled;
  if (shape.is_ragged() || shape.rank == 2 || !(is_short || has_items())) return {};
  std::vector<Expr> items;
  for (int i = 0; i < shape.size(); ++i) {
    std::vector<int> from = across_passes(shape, i);
    for (int& position : from) position = positions[position];
    if (!has_items()) {
      items.push_back(gather(from));
      continue;
    }
    const int item = from[0] % shape_.size();
    for (int& position : from) {
      if (position % shape_.size() != item) return {};
      position /= shape_.size();
    }
    items.push_back(shape_.loop ? Value(element(item), Shape::number(shape_.loop)).gather(from)
                                : element(item));
  }
  return shape.rank == 0 ? Value(items[0], shape) : list(std::move(items), shape.loop);
}

Value Value::reshaped(const Shape& shape) const {
  if (has_numbers()) return known(*graph_, numbers(), shape, source());
  Value value(node(), shape);
  value.whole_ranges_ = whole_ranges_;
  return value;
}

Value Value::inside(const Loop& inner) const {
  if (inner == shape_.loop) return *this;
  const Shape shape = shape_.inside(inner);
  return take(broadcast_positions(shape_, shape), shape);
}

Value Value::written_out() const {
  if (!is_known() || shape_.total() == 0) return *this;
  std::vector<Expr> items;
  for (const double number : parts_->numbers) items.push_back(graph_->constant(number));
  return list(std::move(items));
}

std::optional<Range> Value::whole_range() const {
  Range all{infinity<double>(), -infinity<double>()};
  const auto include = [&](double lower, double upper) {
    all = {std::min(all.lower, lower), std::max(all.upper, upper)};
  };
  if (whole_ranges_) {
    for (const Range& range : *whole_ranges_) include(range.lower, range.upper);
    return all;
  }
  if (!has_numbers()) return {};
  for (const double number : numbers()) {
    if (number != std::floor(number)) return {};
    include(number, number);
  }
  return all;
}

Value Value::whole_within(std::vector<Range> ranges) const {
  Value value = *this;
  value.whole_ranges_ = std::make_shared<const std::vector<Range>>(std::move(ranges));
  return value;
}

std::vector<int> broadcast_positions(const Shape& from, const Shape& to) {
  std::vector<int> positions;
  positions.reserve(within_limit(to.total()));
  const std::vector<int> passes = enclosing_passes(to.loop, from.loop);
  const int row_step = from.rows == 1 ? 0 : from.columns;
  for (int pass = 0; pass < std::ssize(passes); ++pass) {
    const int start = from.start(passes[pass]);
    const int step = from.size(passes[pass]) == from.rows ? 0 : 1;
    const int columns = to.is_ragged() ? to.size(pass) : to.columns;
    for (int row = 0; row < to.rows; ++row) {
      for (int i = 0; i < columns; ++i) positions.push_back(start + row * row_step + i * step);
    }
  }
  return positions;
}

std::vector<int> whole_numbers(const Value& value, const Loop& loop) {
  if (value.rank() > 0 || !value.has_numbers()) {
    throw FormulaError("expected one whole number that no parameter or column changes");
  }
  std::vector<int> wholes;
  for (const double number : value.inside(loop).numbers()) {
    if (!(std::abs(number) <= 1e9) || number != std::floor(number)) {
      throw FormulaError(fmt::format("expected a whole number up to 1e9, and not {}", number),
                         static_cast<int>(wholes.size()));
    }
    wholes.push_back(static_cast<int>(number));
  }
  return wholes;
}

}  // namespace swarmfit::formula
