// Loops. The body is translated once, for all passes at a time; only a fit writes each pass out.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "formula/elementwise.hpp"
#include "formula/functions.hpp"
#include "formula/join.hpp"
#include "formula/reductions.hpp"
#include "formula/scope.hpp"

namespace swarmfit::formula {
namespace {

// The elements of a vector or the rows of a matrix, one in each pass of a new loop inside `outer`.
Operand members_of(const Operand& all, const Loop& outer) {
  const Shape shape = all.re.shape().inside(outer);
  within_limit(shape.total());
  std::vector<int> parents;
  for (int pass = 0; pass < shape.passes(); ++pass) {
    parents.insert(parents.end(), shape.rank == 2 ? shape.rows : shape.size(pass), pass);
  }
  const auto loop = std::make_shared<const Passes>(Passes{outer, std::move(parents)});
  return all.map([&](const Value& part) {
    return part.take(broadcast_positions(part.shape(), shape),
                     shape.rank == 2 ? Shape::vector(shape.columns, loop) : Shape::number(loop));
  });
}

std::vector<int> passes_that_meet(const Value& condition, const Loop& loop) {
  if (condition.rank() > 0 || !condition.has_numbers()) {
    throw FormulaError(
        "a loop's condition is one number that no parameter or column changes; otherwise write "
        "if(condition, yes, no) in the loop");
  }
  const std::vector<double> holds = condition.inside(loop).numbers();
  std::vector<int> passes;
  for (int pass = 0; pass < std::ssize(holds); ++pass) {
    if (holds[pass] != 0) passes.push_back(pass);
  }
  return passes;
}

}  // namespace

Operand Scope::loop_result(const SyntaxNode& loop) {
  const Loop outer = context_.loop;
  std::vector<Operand> bodies;
  run_clauses(loop.clauses(), [&] {
    bodies.push_back(
        result_of(loop.body()).map([&](const Value& part) { return part.inside(context_.loop); }));
  });

  // Other functions are given the loop as a list.
  const std::optional<Op> reduction =
      find_function(loop.text) == nullptr ? loop_reduction(loop.text) : std::nullopt;
  if (!reduction || bodies.empty()) {
    const Operand list = map_all(bodies, [&](std::span<const Value> parts) {
      if (parts.empty()) return Value::known(graph_, {}, Shape::vector(0));
      return writes_out_ ? join(parts) : collect_passes(parts[0], outer);
    });
    return loop.text == "[" ? list : called(loop, {&list, 1});
  }
  const auto is_complex = [](const Operand& body) { return body.im.has_value(); };
  if (reduction != Op::sum && std::ranges::any_of(bodies, is_complex)) refuse_complex(loop.text);
  return map_all(bodies, [&](std::span<const Value> parts) {
    return reduce_bodies(*reduction, loop.text == "mean", parts, outer);
  });
}

Value Scope::reduce_bodies(Op reduction, bool is_mean, std::span<const Value> bodies,
                           const Loop& outer) {
  Value total = writes_out_ ? bodies[0] : reduce_passes(reduction, bodies[0], outer);
  for (const Value& next : bodies.subspan(1)) {
    total = for_each_element(std::array{total, next}, [&](std::span<const Expr> x) {
      return apply(step_of(reduction), x[0], x[1]);
    });
  }
  if (!is_mean) return total;
  const Value each_pass(graph_.constant(1), Shape::number(bodies[0].shape().loop));
  const Value count = writes_out_
                          ? Value::number(graph_.constant(static_cast<double>(bodies.size())))
                          : count_reduced(collect_passes(each_pass, outer));
  return call("/", std::array{total, count});
}

// The body does not run if there are no passes.
void Scope::run_clauses(std::span<const Block> clauses, const std::function<void()>& body) {
  if (clauses.empty()) {
    body();
    return;
  }
  const SyntaxNode& clause = clauses[0].back();
  const Context outer = context_;
  const std::size_t outer_locals = locals_.size();
  const auto go_on = [&] {
    if (count_passes(context_.loop) > 0) run_clauses(clauses.subspan(1), body);
    locals_.resize(outer_locals);
  };
  at(clause, [&] {
    if (++context_.depth > kMostDepth) {
      throw FormulaError(
          fmt::format("calls and loops are nested deeper than {} levels", kMostDepth));
    }
    const Operand operand = result_of(clauses[0]);
    const Value& value = operand.re;
    if (clause.text == "if") {
      std::vector<int> passes = passes_that_meet(operand.real("a condition"), outer.loop);
      if (passes.empty()) return;
      if (!writes_out_) {
        context_.loop = std::make_shared<const Passes>(Passes{outer.loop, std::move(passes)});
      }
      go_on();
    } else if (value.rank() == 0) {
      throw FormulaError("a loop runs over a vector, such as range(n), and this is one number");
    } else if (writes_out_) {
      for (int i = 0; i < value.shape().size(); ++i) {
        bind(clause, operand.map([&](const Value& part) { return part.take({&i, 1}, {}); }));
        go_on();
      }
    } else if (value.shape().total() > 0) {
      const Operand member = members_of(operand, outer.loop);
      context_.loop = member.re.shape().loop;
      graph_.spend(member.re.shape().total() / kElementsPerOperation);
      bind(clause, member);
      go_on();
    }
  });
  context_ = outer;
}

// Several names share out a row, as in `for i, j in edges`.
void Scope::bind(const SyntaxNode& clause, const Operand& value) {
  const auto count = static_cast<int>(clause.names.size());
  if (count == 1) {
    locals_.push_back({clause.names[0], value, true});
    return;
  }
  if (value.re.shape().size() != count) {
    throw FormulaError(fmt::format("{0} names need a matrix with {0} columns", count));
  }
  for (int i = 0; i < count; ++i) {
    const Subscript column{Value::number(graph_.constant(i)), {}};
    const auto pick = [&](const Value& row) {
      return subscripted(row, {&column, 1}, context_.loop, {});
    };
    locals_.push_back({clause.names[i], value.map(pick), true});
  }
}

std::string Scope::loop_variables_in(int pass) const {
  if (pass == FormulaError::kEveryPass) return "";
  std::vector<std::string> settings;
  for (const auto& [name, operand, is_loop_variable] : locals_) {
    const Value& value = operand.re;
    if (!is_loop_variable || operand.im || value.rank() > 0 || !value.has_numbers()) continue;
    const int own_pass = enclosing_passes(context_.loop, value.shape().loop)[pass];
    settings.push_back(fmt::format("{} = {}", excerpt(name), value.numbers()[own_pass]));
  }
  return settings.empty() ? "" : fmt::format(" (with {})", fmt::join(settings, ", "));
}

}  // namespace swarmfit::formula
