// Turns subscripts into positions. Known positions are gathered, and the others are looked up.
#include "formula/indexing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "formula/elementwise.hpp"

namespace swarmfit::formula {
namespace {

// The numbers first, first + step, ... that come before `end`.
struct Progression {
  std::int64_t first;
  std::int64_t end;
  std::int64_t step;

  [[nodiscard]] std::int64_t count() const {
    const std::int64_t span = step > 0 ? end - first : first - end;
    return span <= 0 ? 0 : (span - 1) / std::abs(step) + 1;
  }
};

Value counted_out(Graph& graph, std::span<const Progression> of_passes, const Loop& loop) {
  std::vector<std::int64_t> sizes(of_passes.size());
  std::ranges::transform(of_passes, sizes.begin(), &Progression::count);
  const Shape shape = Shape::vectors(sizes, loop);
  std::vector<double> numbers;
  numbers.reserve(shape.total());
  for (const Progression& run : of_passes) {
    for (std::int64_t i = 0, count = run.count(); i < count; ++i) {
      numbers.push_back(static_cast<double>(run.first + i * run.step));
    }
  }
  return Value::known(graph, std::move(numbers), shape);
}

// What the subscript for one axis of a target runs over, in each pass of `loop`.
struct Extent {
  [[nodiscard]] int size(int pass) const {
    if (shape.rank == 2) return axis == 0 ? shape.rows : shape.columns;
    return shape.size(shape.is_ragged() ? passes[pass] : 0);
  }
  [[nodiscard]] const char* noun() const {
    if (shape.rank == 1) return "element";
    return axis == 0 ? "row" : "column";
  }

  const Shape& shape;
  int axis;
  const Loop& loop;
  std::span<const int> passes;  // of the target
};

// Works like a slice in Python.
std::vector<Progression> slice_runs(const Subscript& subscript, const Extent& extent) {
  std::array<std::vector<int>, 3> given;
  for (std::size_t k = 0; k < given.size(); ++k) {
    if (const auto& part = subscript.slice.at(k)) given.at(k) = whole_numbers(*part, extent.loop);
  }
  std::vector<Progression> runs;
  for (int pass = 0; pass < count_passes(extent.loop); ++pass) {
    const int size = extent.size(pass);
    const int step = given[2].empty() ? 1 : given[2][pass];
    if (step == 0) throw FormulaError("a slice's step cannot be 0", pass);
    const int lowest = step > 0 ? 0 : -1;
    const auto end_point = [&](const std::vector<int>& part, bool at_top) {
      if (part.empty()) return at_top ? lowest + size : lowest;
      return std::clamp(part[pass] < 0 ? part[pass] + size : part[pass], lowest, lowest + size);
    };
    runs.push_back({end_point(given[0], step < 0), end_point(given[1], step > 0), step});
  }
  return runs;
}

Value checked_numbers(const Value& given, const Extent& extent) {
  const Value index = given.inside(extent.loop);
  const Shape& shape = index.shape();
  std::vector<double> numbers = index.numbers();
  for (int pass = 0, passes = shape.passes(); pass < passes; ++pass) {
    const int size = extent.size(pass);
    for (double& number : std::span(numbers).subspan(shape.start(pass), shape.size(pass))) {
      if (number != std::floor(number)) {
        throw FormulaError(fmt::format("an index is a whole number, and not {}", number), pass);
      }
      if (number < -size || number >= size) {
        throw FormulaError(size == 0 ? "this vector is empty"
                                     : fmt::format("there is no {} {}: they run from 0 to {}",
                                                   extent.noun(), number, size - 1),
                           pass);
      }
      if (number < 0) number += size;
    }
  }
  return Value::known(index.graph(), std::move(numbers), shape, index.source());
}

void check_variable(const Value& index, const Extent& extent, const AcceptsIndex& accepts) {
  if (extent.shape.is_ragged() || extent.shape.size() == 0) {
    throw FormulaError("a parameter cannot index a vector that is empty or changes its size");
  }
  const int size = extent.size(0);
  if (const std::optional<Range> range = index.whole_range()) {
    if (range->lower >= 0 && range->upper < size) return;
    throw FormulaError(
        fmt::format("the bounds let this index go from {} to {}, and the {}s run from 0 to {}",
                    range->lower, range->upper, extent.noun(), size - 1));
  }
  if (accepts && index.rank() == 0 && accepts(index.node(), size)) return;
  throw FormulaError(
      "an index is a whole number that no parameter changes, a parameter with integer: true, or "
      "a column of a fit");
}

Value positions_along(const Subscript& subscript, const Extent& extent, Graph& graph,
                      const AcceptsIndex& accepts) {
  if (!subscript.index) return counted_out(graph, slice_runs(subscript, extent), extent.loop);
  if (subscript.index->has_numbers()) return checked_numbers(*subscript.index, extent);
  check_variable(*subscript.index, extent, accepts);
  return *subscript.index;
}

Value scaled_sum(const Value& major, int scale, const Value& minor) {
  return for_each_element(std::array{major, minor},
                          [=](std::span<const Expr> x) { return x[0] * scale + x[1]; });
}

// As in NumPy, two lists of indices go in pairs, and a slice goes with everything.
Value matrix_positions(Value rows, const Value& columns, int width, bool in_pairs) {
  if (!in_pairs && rows.rank() > 0 && columns.rank() > 0) {
    if (rows.shape().is_ragged() || rows.rank() == 2 || columns.rank() == 2) {
      throw FormulaError("this would be neither a vector nor a matrix of one size");
    }
    rows = rows.reshaped(Shape::matrix(rows.shape().size(), 1, rows.shape().loop));
  }
  return scaled_sum(rows, width, columns);
}

// A table is read directly. Of other elements, each is chosen if the position is its own.
Value looked_up(const Value& target, const Value& positions, bool is_in_range) {
  Graph& graph = target.graph();
  if (is_in_range && target.has_numbers()) {
    const Expr table =
        target.is_known() || target.has_items() ? target.node() : graph.list(target.numbers());
    const Value found = for_each_element(
        {&positions, 1}, [&](std::span<const Expr> x) { return graph.lookup(table, x[0]); });
    const std::optional<Range> range = target.whole_range();
    return range ? found.whole_within({*range}) : found;
  }
  const Value flat =
      target.shape().loop ? target.reshaped(Shape::vector(target.shape().total())) : target;
  const Value found = for_each_element({&positions, 1}, [&](std::span<const Expr> x) {
    Expr chosen = graph.constant(not_a_number());
    for (int i = 0; i < flat.shape().size(); ++i) {
      chosen = select(apply(Op::equal, x[0], graph.constant(i)), flat.element(i), chosen);
    }
    return chosen;
  });
  const std::optional<Range> range = is_in_range ? target.whole_range() : std::nullopt;
  return range ? found.whole_within({*range}) : found;
}

bool is_in_a_loop(const Subscript& subscript) {
  const auto has_loop = [](const std::optional<Value>& part) { return part && part->shape().loop; };
  return has_loop(subscript.index) || std::ranges::any_of(subscript.slice, has_loop);
}

}  // namespace

Value subscripted(const Value& target, std::span<const Subscript> subscripts, const Loop& loop,
                  const AcceptsIndex& accepts) {
  const Shape& shape = target.shape();
  if (shape.rank == 0) throw FormulaError("only a vector has elements, and this is one number");
  if (std::ssize(subscripts) > shape.rank) {
    throw FormulaError(
        fmt::format("a {} takes {}, and this has {}", shape.rank == 1 ? "vector" : "matrix",
                    shape.rank == 1 ? "one index" : "two indices", subscripts.size()));
  }
  Graph& graph = target.graph();
  const Loop here = shape.loop || std::ranges::any_of(subscripts, is_in_a_loop) ? loop : Loop();
  const std::vector<int> passes = enclosing_passes(here, shape.loop);
  const Extent first{shape, 0, here, passes};

  // This needs no list of positions, so the vector may have any size.
  if (!here && shape.rank == 1 && !subscripts[0].index && !target.has_items() &&
      !target.is_known() && !target.whole_range()) {
    const Progression run = slice_runs(subscripts[0], first)[0];
    const auto count = static_cast<int>(run.count());
    if (count == 0) return Value::known(graph, {}, Shape::vector(0));
    return {graph.slice(target.node(), static_cast<int>(run.first),
                        count > 1 ? static_cast<int>(run.step) : 1, count),
            Shape::vector(count)};
  }

  Value positions = positions_along(subscripts[0], first, graph, accepts);
  const bool is_in_range = positions.has_numbers() || positions.whole_range();
  if (shape.rank == 2) {
    const Subscript second = subscripts.size() > 1 ? subscripts[1] : Subscript{};
    positions = matrix_positions(positions,
                                 positions_along(second, {shape, 1, here, passes}, graph, accepts),
                                 shape.columns, subscripts[0].index && second.index);
  }
  if (shape.loop) {
    std::vector<double> starts(passes.size());
    std::ranges::transform(passes, starts.begin(), [&](int pass) { return shape.start(pass); });
    positions =
        scaled_sum(Value::known(graph, std::move(starts), Shape::number(here)), 1, positions);
  }
  if (!positions.has_numbers()) return looked_up(target, positions, is_in_range);
  const std::vector<double> numbers = positions.numbers();
  Value taken = target.take(std::vector<int>(numbers.begin(), numbers.end()), positions.shape());
  // What data pick out of constants changes with those data.
  if (positions.source() == Source::data && taken.has_numbers()) {
    return Value::known(graph, taken.numbers(), taken.shape(), Source::data);
  }
  return taken;
}

Value range_of(std::span<const Value> arguments) {
  const Loop loop = loop_of(arguments);
  std::vector<std::vector<int>> given;
  for (const Value& argument : arguments) given.push_back(whole_numbers(argument, loop));
  std::vector<Progression> runs;
  for (int pass = 0; pass < count_passes(loop); ++pass) {
    runs.push_back(given.size() == 1 ? Progression{0, given[0][pass], 1}
                                     : Progression{given[0][pass], given[1][pass],
                                                   given.size() == 3 ? given[2][pass] : 1});
    if (runs.back().step == 0) throw FormulaError("a range's step cannot be 0", pass);
  }
  return counted_out(arguments[0].graph(), runs, loop);
}

}  // namespace swarmfit::formula
