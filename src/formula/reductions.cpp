// Every reduction here lists the result that each element goes to, and folds by that list.
#include "formula/reductions.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "formula/elementwise.hpp"
#include "formula/join.hpp"

namespace swarmfit::formula {
namespace {

Value fold(Op reduction, const Value& value, std::span<const int> targets, const Shape& result) {
  Graph& graph = value.graph();
  if (!value.has_numbers()) {
    return {result.is_one_number()
                ? graph.reduce(reduction, value.node(), value.shape().total())
                : graph.reduce_by(reduction, value.node(), targets, result.total()),
            result};
  }
  std::vector<double> results(result.total(), start_of<double>(reduction));
  const std::vector<double> numbers = value.numbers();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    double& total = results[targets[i]];
    total = operate(step_of(reduction), total, numbers[i], 0.0);
  }
  return Value::known(graph, std::move(results), result, value.source());
}

void require_elements(const Shape& shape) {
  for (int pass = 0; pass < shape.passes(); ++pass) {
    if (shape.size(pass) == 0) {
      throw FormulaError("this is empty, so it has no mean, min or max", pass);
    }
  }
}

bool is_extreme(Op reduction) { return reduction == Op::least || reduction == Op::greatest; }

// Whether it runs down the columns of a matrix.
bool is_downward(const Value& value, int axis) {
  if (axis < -value.rank() || axis >= value.rank()) {
    constexpr std::array kAxes{"a number has no axis", "a vector has only axis 0",
                               "a matrix has the axes 0 and 1"};
    throw FormulaError(fmt::format("{}, and this asks for {}", kAxes.at(value.rank()), axis));
  }
  return value.rank() == 2 && axis % 2 == 0;
}

Value reduce_matrix(Op reduction, const Value& matrix, bool downward) {
  const Shape& shape = matrix.shape();
  const Shape kept = downward ? Shape::matrix(1, shape.columns, shape.loop)
                              : Shape::matrix(shape.rows, 1, shape.loop);
  return fold(reduction, matrix, broadcast_positions(kept, shape),
              Shape::vector(kept.size(), shape.loop));
}

Value product_of(const Value& a, const Value& b) {
  return for_each_element(std::array{a, b}, [](std::span<const Expr> x) { return x[0] * x[1]; });
}

}  // namespace

Value reduce(Op reduction, const Value& value, std::optional<int> axis) {
  const Shape& shape = value.shape();
  const bool downward = axis && is_downward(value, *axis);
  if (shape.rank == 0) return value;
  if (is_extreme(reduction)) require_elements(shape);
  if (axis && shape.rank == 2) return reduce_matrix(reduction, value, downward);
  const Shape result = Shape::number(shape.loop);
  if (!value.is_known() && splits_cheaply(value)) {
    Expr total = value.element(0);
    for (int i = 1; i < shape.size(); ++i)
      total = apply(step_of(reduction), total, value.element(i));
    return {total, result};
  }
  if (!shape.loop && !value.has_numbers()) return fold(reduction, value, {}, result);
  return fold(reduction, value, broadcast_positions(result, shape), result);
}

Value count_reduced(const Value& value, std::optional<int> axis) {
  const Shape& shape = value.shape();
  require_elements(shape);
  if (!shape.is_ragged()) {
    int count = shape.size();
    if (axis) count = is_downward(value, *axis) ? shape.rows : shape.columns;
    return Value::number(value.graph().constant(count));
  }
  std::vector<double> counts(shape.passes());
  for (int pass = 0; pass < shape.passes(); ++pass) counts[pass] = shape.size(pass);
  return Value::known(value.graph(), std::move(counts), Shape::number(shape.loop));
}

Value collect_passes(const Value& value, const Loop& outer) {
  std::vector<std::int64_t> sizes(count_passes(outer));
  const std::vector<int> parents = enclosing_passes(value.shape().loop, outer);
  for (int pass = 0; pass < std::ssize(parents); ++pass) {
    sizes[parents[pass]] += value.shape().size(pass);
  }
  return value.reshaped(Shape::vectors(sizes, outer));
}

Value reduce_passes(Op reduction, const Value& value, const Loop& outer) {
  const Shape& shape = value.shape();
  if (shape.rank == 0) return reduce(reduction, collect_passes(value, outer));
  if (shape.is_ragged()) {
    throw FormulaError(
        "the vectors of this loop differ in size; reduce each one first, as with sum()");
  }
  if (value.has_items()) {
    std::vector<Value> items;
    for (const Expr item : value.pieces()) {
      items.push_back(reduce_passes(reduction, {item, Shape::number(shape.loop)}, outer));
    }
    return join(items);
  }
  if (is_extreme(reduction)) require_elements(collect_passes(value, outer).shape());
  const Shape result = Shape{{}, shape.rank, shape.rows, shape.columns}.inside(outer);
  return fold(reduction, value, broadcast_positions(result, shape), result);
}

Value matrix_product(const Value& a, const Value& b) {
  if (a.rank() == 0 || b.rank() == 0) {
    throw FormulaError("@ multiplies vectors and matrices; for a number, write *");
  }
  const Loop loop = loop_of(std::array{a, b});
  const Shape& left = a.shape();
  const Shape& right = b.shape();
  for (int pass = 0; pass < count_passes(loop); ++pass) {
    if ((left.rank == 2 ? left.columns : left.size(pass)) !=
        (right.rank == 2 ? right.rows : right.size(pass))) {
      throw FormulaError(fmt::format("these shapes do not match for a product: {} and {}",
                                     left.text(pass), right.text(pass)),
                         pass);
    }
  }
  if (right.rank == 1) return reduce(Op::sum, product_of(a, b), -1);

  // The terms of each element of the result are one row of a long matrix.
  const int results = within_limit(std::int64_t{left.rows} * right.columns);
  within_limit(std::int64_t{results} * right.rows);
  const Shape terms = Shape::matrix(results, right.rows).inside(loop);
  std::vector<int> from_left;
  std::vector<int> from_right;
  for (int pass = 0; pass < terms.passes(); ++pass) {
    for (int result = 0; result < results; ++result) {
      for (int k = 0; k < right.rows; ++k) {
        from_left.push_back(left.start(left.loop ? pass : 0) + result / right.columns * right.rows +
                            k);
        from_right.push_back(right.start(right.loop ? pass : 0) + k * right.columns +
                             result % right.columns);
      }
    }
  }
  return reduce(Op::sum, product_of(a.take(from_left, terms), b.take(from_right, terms)), 1)
      .reshaped({loop, left.rank, left.rows, right.columns});
}

Value transpose(const Value& value) {
  if (value.rank() < 2) return value;
  const Shape& shape = value.shape();
  std::vector<int> positions;
  for (int pass = 0; pass < shape.passes(); ++pass) {
    for (int i = 0; i < shape.size(); ++i) {
      positions.push_back(shape.start(pass) + i % shape.rows * shape.columns + i / shape.rows);
    }
  }
  return value.take(positions, Shape::matrix(shape.columns, shape.rows, shape.loop));
}

}  // namespace swarmfit::formula
