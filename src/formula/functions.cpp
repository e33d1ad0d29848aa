// The table of functions, each with the rule that writes it into the graph.
#include "formula/functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/text.hpp"
#include "formula/tokens.hpp"

namespace swarmfit::formula {
namespace {

using Numbers = std::span<const Expr>;
using Values = std::span<const Value>;

// A function works either element by element (`for_each`) or on whole vectors (`for_all`).
struct Function {
  std::string_view name;
  std::size_t arguments;
  Expr (*for_each)(Numbers) = nullptr;
  Value (*for_all)(Values) = nullptr;
};

template <Op kOp>
Expr plain(Numbers x) {
  return apply(kOp, x[0], x.size() > 1 ? x[1] : Expr{}, x.size() > 2 ? x[2] : Expr{});
}

Expr is_false(Expr x) { return apply(Op::equal, x, like(x, 0)); }

template <Op kReduction>
Value reduction(Values x) {
  return Value::number(x[0].reduce(kReduction));
}

Expr length_of(const Value& x) { return x.graph().constant(std::max(x.size(), 1)); }

Expr dot(const Value& a, const Value& b) {
  return Value::map(std::array{a, b}, plain<Op::multiply>).reduce(Op::sum);
}

// Works like Python's range.
Value range(Values x) {
  const std::int64_t first = x.size() > 1 ? whole_number(x[0]) : 0;
  const std::int64_t end = whole_number(x.back());
  if (end <= first) throw FormulaError("this range is empty");
  Graph& graph = x[0].graph();
  graph.spend(end - first);
  std::vector<Expr> elements;
  for (std::int64_t i = first; i < end; ++i) {
    elements.push_back(graph.constant(static_cast<double>(i)));
  }
  return Value::list(std::move(elements));
}

#define SWARMFIT_CASE(name) {#name, 1, plain<Op::name>},
constexpr auto kFunctions = std::to_array<Function>(
    {{"+", 2, plain<Op::add>},
     {"-", 2, plain<Op::subtract>},
     {"-", 1, plain<Op::negate>},
     {"*", 2, plain<Op::multiply>},
     {"/", 2, plain<Op::divide>},
     {"^", 2, [](Numbers x) { return raise(x[0], x[1]); }},
     {"<", 2, plain<Op::less>},
     {"<=", 2, plain<Op::less_equal>},
     {">", 2, [](Numbers x) { return x[1] < x[0]; }},
     {">=", 2, [](Numbers x) { return apply(Op::less_equal, x[1], x[0]); }},
     {"==", 2, plain<Op::equal>},
     {"!=", 2, [](Numbers x) { return is_false(plain<Op::equal>(x)); }},
     {"not", 1, [](Numbers x) { return is_false(x[0]); }},
     {"and", 2, [](Numbers x) { return is_false(is_false(x[0]) + is_false(x[1])); }},
     {"or", 2, [](Numbers x) { return is_false(is_false(x[0]) * is_false(x[1])); }},
     {"if", 3, plain<Op::choose>},
     {"where", 3, plain<Op::choose>},
     {"abs", 1, plain<Op::abs>},
     {"sqrt", 1, plain<Op::sqrt>},
     {"exp", 1, plain<Op::exp>},
     {"log", 1, plain<Op::log>},
     {"ln", 1, plain<Op::log>},
     {"sin", 1, plain<Op::sin>},
     {"cos", 1, plain<Op::cos>},
     {"arcsin", 1, plain<Op::asin>},
     {"arccos", 1, plain<Op::acos>},
     {"arctan", 1, plain<Op::atan>},
     {"atan2", 2, plain<Op::atan2>},
     {"pow", 2, [](Numbers x) { return raise(x[0], x[1]); }},
     {"hypot", 2, [](Numbers x) { return apply(Op::sqrt, x[0] * x[0] + x[1] * x[1]); }},
     {"floor", 1, plain<Op::floor>},
     {"ceil", 1, [](Numbers x) { return 0 - apply(Op::floor, -x[0]); }},
     {"mod", 2, [](Numbers x) { return x[0] - x[1] * apply(Op::floor, x[0] / x[1]); }},
     {"sign", 1,
      [](Numbers x) {
        return select(0 < x[0], like(x[0], 1), select(x[0] < 0, like(x[0], -1), x[0] * 0));
      }},
     {"min", 2, plain<Op::min>},
     {"max", 2, plain<Op::max>},
     {"min", 1, nullptr, reduction<Op::least>},
     {"max", 1, nullptr, reduction<Op::greatest>},
     {"sum", 1, nullptr, reduction<Op::sum>},
     {"prod", 1, nullptr, reduction<Op::product>},
     {"mean", 1, nullptr,
      [](Values x) { return Value::number(x[0].reduce(Op::sum) / length_of(x[0])); }},
     {"dot", 2, nullptr, [](Values x) { return Value::number(dot(x[0], x[1])); }},
     {"norm", 1, nullptr, [](Values x) { return Value::number(apply(Op::sqrt, dot(x[0], x[0]))); }},
     {"len", 1, nullptr, [](Values x) { return Value::number(length_of(x[0])); }},
     {"range", 1, nullptr, range},
     {"range", 2, nullptr, range},
     SWARMFIT_LIBRARY_OPERATIONS(SWARMFIT_CASE)});
#undef SWARMFIT_CASE

[[noreturn]] void refuse_call(std::string_view name, std::size_t given) {
  std::vector<std::string_view> names;
  std::string counts;
  for (const Function& function : kFunctions) {
    if (is_plain_name(function.name) && std::ranges::count(names, function.name) == 0) {
      names.push_back(function.name);
    }
    if (function.name == name) {
      counts += fmt::format("{}{}", counts.empty() ? "" : " or ", function.arguments);
    }
  }
  if (counts.empty()) {
    throw FormulaError(
        fmt::format("unknown function '{}'; {}", excerpt(name), suggest(name, names)));
  }
  throw FormulaError(fmt::format("{} takes {} argument{}, and has {}", name, counts,
                                 counts == "1" ? "" : "s", given));
}

}  // namespace

bool is_function(std::string_view name) {
  return std::ranges::count(kFunctions, name, &Function::name) > 0;
}

Value call(std::string_view name, Values arguments) {
  if ((name == "min" || name == "max") && arguments.size() > 2) {
    Value result = arguments[0];
    for (const Value& next : arguments.subspan(1)) result = call(name, std::array{result, next});
    return result;
  }
  for (const Function& function : kFunctions) {
    if (function.name != name || function.arguments != arguments.size()) continue;
    if (function.for_each != nullptr) return Value::map(arguments, function.for_each);
    const bool of_column = arguments[0].size() == 0 && arguments[0].whole().length() > 0;
    if (of_column && name != "range") {
      throw FormulaError(fmt::format(
          "{} works on a vector; a fit's formula sees a column one point at a time", name));
    }
    return function.for_all(arguments);
  }
  refuse_call(name, arguments.size());
}

}  // namespace swarmfit::formula
