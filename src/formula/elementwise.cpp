// The result is known numbers, items or one node, as the arguments allow.
#include "formula/elementwise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace swarmfit::formula {
namespace {

// A short list of constants is written out, so that x^range(4) becomes products.
constexpr int kMostWrittenConstants = 16;

[[noreturn]] void refuse_shapes(const Shape& a, const Shape& b, int pass) {
  const char* const what =
      a.rank == 2 || b.rank == 2 ? "shapes do not match" : "vectors differ in size";
  throw FormulaError(fmt::format("these {}: {} and {}", what, a.text(pass), b.text(pass)), pass);
}

Shape common_shape(const Shape& a, const Shape& b, const Loop& loop) {
  if (a.rank == 0 || b.rank == 0) return (a.rank == 0 ? b : a).inside(loop);
  const auto common = [&](int one, int other, int pass) {
    if (one != other && one != 1 && other != 1) refuse_shapes(a, b, pass);
    return one == 1 ? other : one;
  };
  if (!a.is_ragged() && !b.is_ragged()) {
    const int rows = common(a.rows, b.rows, 0);
    const int columns = common(a.columns, b.columns, 0);
    if (rows > 1) within_limit(std::int64_t{rows} * columns);
    return Shape{{}, std::max(a.rank, b.rank), rows, columns}.inside(loop);
  }
  if (a.rank == 2 || b.rank == 2) {
    throw FormulaError("a vector whose size changes in the loop cannot go with a matrix");
  }
  std::vector<std::int64_t> sizes(count_passes(loop));
  for (int pass = 0; pass < std::ssize(sizes); ++pass) {
    sizes[pass] = common(a.size(pass), b.size(pass), pass);
  }
  return Shape::vectors(sizes, loop);
}

bool needs_broadcast(const Shape& from, const Shape& to) {
  return !from.is_one_number() &&
         (from.total() != to.total() || from.is_ragged() || to.is_ragged()) &&
         !(from.is_ragged() && to.is_ragged() && *from.starts == *to.starts);
}

// A graph of its own computes them, so that only the result can enter the formula's table.
Value computed_now(std::span<const Value> arguments, const Rule& rule, const Shape& shape) {
  Graph scratch;
  std::vector<Expr> operands;
  for (const Value& argument : arguments) {
    const std::vector<double> numbers =
        needs_broadcast(argument.shape(), shape)
            ? argument.take(broadcast_positions(argument.shape(), shape), shape).numbers()
            : argument.numbers();
    operands.push_back(numbers.size() == 1 ? scratch.constant(numbers[0]) : scratch.list(numbers));
  }
  std::vector<double> numbers = scratch.known(rule(operands)).value();
  numbers.resize(shape.total(), double{numbers[0]});
  return Value::known(arguments[0].graph(), std::move(numbers), shape, source_of(arguments));
}

bool is_best_as_items(std::span<const Value> arguments, const Shape& shape) {
  const auto is_ragged = [](const Value& argument) { return argument.shape().is_ragged(); };
  if (shape.rank != 1 || std::ranges::any_of(arguments, is_ragged)) return false;
  if (shape.loop && shape.size() <= kMostUnrolled) return true;
  return std::ranges::all_of(arguments, splits_cheaply) ||
         std::ranges::any_of(arguments, [&](const Value& argument) {
           return argument.has_items() && !argument.has_numbers() &&
                  argument.shape().size() == shape.size();
         });
}

}  // namespace

Value for_each_element(std::span<const Value> arguments, const Rule& rule) {
  const Loop loop = loop_of(arguments);
  Shape shape;
  for (const Value& argument : arguments) shape = common_shape(shape, argument.shape(), loop);
  if (shape.total() == 0) return Value::known(arguments[0].graph(), {}, shape);
  if (are_known(arguments)) return computed_now(arguments, rule, shape);

  std::vector<Expr> operands(arguments.size());
  if (!is_best_as_items(arguments, shape)) {
    std::ranges::transform(arguments, operands.begin(), [&](const Value& argument) {
      return needs_broadcast(argument.shape(), shape)
                 ? argument.gather(broadcast_positions(argument.shape(), shape))
                 : argument.node();
    });
    return {rule(operands), shape};
  }
  std::vector<Expr> items(shape.size());
  for (int i = 0; i < shape.size(); ++i) {
    std::ranges::transform(arguments, operands.begin(),
                           [&](const Value& argument) { return argument.element(i); });
    items[i] = rule(operands);
  }
  return Value::list(std::move(items), loop);
}

Loop loop_of(std::span<const Value> values) {
  for (const Value& value : values) {
    if (value.shape().loop) return value.shape().loop;
  }
  return {};
}

Source source_of(std::span<const Value> values) {
  return std::ranges::count(values, Source::data, &Value::source) > 0 ? Source::data
                                                                      : Source::constants;
}

bool are_known(std::span<const Value> values) {
  return std::ranges::any_of(values, &Value::is_known) &&
         std::ranges::all_of(values, &Value::has_numbers);
}

bool splits_cheaply(const Value& value) {
  const Shape& shape = value.shape();
  if (shape.is_ragged()) return false;
  if (shape.rank == 0 || value.has_items()) return true;
  if (shape.loop) return shape.size() <= kMostUnrolled;
  return value.is_known() && value.source() == Source::constants &&
         shape.size() <= kMostWrittenConstants;
}

}  // namespace swarmfit::formula
