// The table of functions, each with the rule that writes it into the graph.
#include "formula/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/text.hpp"
#include "formula/elementwise.hpp"
#include "formula/indexing.hpp"
#include "formula/reductions.hpp"
#include "formula/sequences.hpp"
#include "formula/special_functions.hpp"
#include "formula/tokens.hpp"

namespace swarmfit::formula {
namespace {

using Numbers = std::span<const Expr>;
using Values = std::span<const Value>;

// A function works element by element (`for_each`), on whole values (`for_all`), or along an axis.
struct Function {
  std::string_view name;
  std::size_t arguments;
  Expr (*for_each)(Numbers) = nullptr;
  Value (*for_all)(Values) = nullptr;
  Value (*along)(const Value&, std::optional<int> axis) = nullptr;
};

template <Op kOp>
Expr plain(Numbers x) {
  return apply(kOp, x[0], x.size() > 1 ? x[1] : Expr{}, x.size() > 2 ? x[2] : Expr{});
}

Expr is_false(Expr x) { return apply(Op::equal, x, like(x, 0)); }

using Along = std::optional<int>;

template <Op kReduction>
Value reduction(const Value& x, Along axis) {
  return reduce(kReduction, x, axis);
}

Value mean_of(const Value& x, Along axis) {
  return call("/", std::array{reduce(Op::sum, x, axis), count_reduced(x, axis)});
}

Value norm_of(const Value& x, Along axis) {
  return call("sqrt", std::array{reduce(Op::sum, call("*", std::array{x, x}), axis)});
}

Value dot_of(Values x) {
  if (x[0].rank() > 0 && x[1].rank() > 0 && x[0].rank() + x[1].rank() > 2) {
    return matrix_product(x[0], x[1]);
  }
  return reduce(Op::sum, call("*", x));
}

Value length_of(Values x) {
  const Shape& shape = x[0].shape();
  if (shape.is_ragged()) return reduce(Op::sum, {x[0].graph().constant(1), shape});
  return Value::number(x[0].graph().constant(shape.rank == 2 ? shape.rows : shape.size()));
}

// A small whole exponent that comes from data is compiled in, since products are much faster.
Value power_of(Values x) {
  std::array sides{x[0], x[1]};
  if (x[1].is_known() && x[1].shape().is_one_number() && !x[0].has_numbers()) {
    const double exponent = x[1].numbers()[0];
    if (is_multiplied_out(exponent)) sides[1] = Value::number(x[0].graph().constant(exponent));
  }
  return for_each_element(sides, [](Numbers both) { return raise(both[0], both[1]); });
}

// These turn whole numbers into whole numbers, and are extreme at the ends of their arguments'
// ranges. So price[k - 1] can be checked against the bounds of k.
template <Op kOp>
Value keeping_whole(Values x) {
  Value result = for_each_element(x, plain<kOp>);
  if (result.has_numbers()) return result;
  // Known numbers are looked at last, since there may be many.
  const bool is_swapped = x[0].has_numbers();
  const std::optional<Range> one = x[is_swapped ? 1 : 0].whole_range();
  const std::optional<Range> other = one ? x[is_swapped ? 0 : 1].whole_range() : std::nullopt;
  if (!one || !other) return result;
  const auto [a, b] = is_swapped ? std::pair(*other, *one) : std::pair(*one, *other);
  const auto [lower, upper] =
      std::minmax({operate(kOp, a.lower, b.lower, 0.0), operate(kOp, a.lower, b.upper, 0.0),
                   operate(kOp, a.upper, b.lower, 0.0), operate(kOp, a.upper, b.upper, 0.0)});
  return result.whole_within({{lower, upper}});
}

#define SWARMFIT_CASE(name) {#name, 1, plain<Op::name>},
constexpr auto kFunctions = std::to_array<Function>(
    {{"+", 2, nullptr, keeping_whole<Op::add>},
     {"-", 2, nullptr, keeping_whole<Op::subtract>},
     {"-", 1, plain<Op::negate>},
     {"*", 2, nullptr, keeping_whole<Op::multiply>},
     {"/", 2, plain<Op::divide>},
     {"^", 2, nullptr, power_of},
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
     {"pow", 2, nullptr, power_of},
     {"hypot", 2, [](Numbers x) { return apply(Op::sqrt, x[0] * x[0] + x[1] * x[1]); }},
     {"erfcx", 1, [](Numbers x) { return erfcx(x[0]); }},
     {"sinc", 1, [](Numbers x) { return sinc(x[0]); }},
     {"voigt", 3, [](Numbers x) { return voigt(x[0], x[1], x[2]); }},
     {"clip", 3, [](Numbers x) { return apply(Op::min, apply(Op::max, x[0], x[1]), x[2]); }},
     {"cumsum", 1, nullptr, [](Values x) { return cumulative_sum(x[0]); }},
     {"convolve", 2, nullptr, [](Values x) { return convolution(x[0], x[1]); }},
     {"interp", 3, nullptr, [](Values x) { return interpolate(x[0], x[1], x[2]); }},
     // These four are for real numbers, and operand.cpp has them for complex ones.
     {"re", 1, nullptr, [](Values x) { return x[0]; }},
     {"conj", 1, nullptr, [](Values x) { return x[0]; }},
     {"im", 1, [](Numbers x) { return like(x[0], 0); }},
     {"arg", 1, [](Numbers x) { return apply(Op::atan2, like(x[0], 0), x[0]); }},
     {"floor", 1, plain<Op::floor>},
     {"ceil", 1, [](Numbers x) { return 0 - apply(Op::floor, -x[0]); }},
     {"mod", 2, [](Numbers x) { return x[0] - x[1] * apply(Op::floor, x[0] / x[1]); }},
     {"sign", 1,
      [](Numbers x) {
        return select(0 < x[0], like(x[0], 1), select(x[0] < 0, like(x[0], -1), x[0] * 0));
      }},
     {"min", 2, nullptr, keeping_whole<Op::min>},
     {"max", 2, nullptr, keeping_whole<Op::max>},
     {"min", 1, nullptr, nullptr, reduction<Op::least>},
     {"max", 1, nullptr, nullptr, reduction<Op::greatest>},
     {"sum", 1, nullptr, nullptr, reduction<Op::sum>},
     {"prod", 1, nullptr, nullptr, reduction<Op::product>},
     {"mean", 1, nullptr, nullptr, mean_of},
     {"norm", 1, nullptr, nullptr, norm_of},
     {"dot", 2, nullptr, dot_of},
     {"@", 2, nullptr, [](Values x) { return matrix_product(x[0], x[1]); }},
     {".T", 1, nullptr, [](Values x) { return transpose(x[0]); }},
     {"len", 1, nullptr, length_of},
     {"range", 1, nullptr, range_of},
     {"range", 2, nullptr, range_of},
     {"range", 3, nullptr, range_of},
     SWARMFIT_LIBRARY_OPERATIONS(SWARMFIT_CASE) SWARMFIT_SPECIAL_OPERATIONS(SWARMFIT_CASE)});
#undef SWARMFIT_CASE

void refuse_column(std::string_view name, const Value& x) {
  if (is_column(x)) {
    throw FormulaError(fmt::format(
        "{} works on a vector; a fit's formula sees a column one point at a time", name));
  }
}

[[noreturn]] void refuse_call(std::string_view name, std::size_t given,
                              std::span<const std::string_view> other_names) {
  std::vector<std::string_view> names(other_names.begin(), other_names.end());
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

Value call(std::string_view name, Values arguments, std::span<const std::string_view> other_names) {
  if ((name == "min" || name == "max") && arguments.size() > 2) {
    Value result = arguments[0];
    for (const Value& next : arguments.subspan(1)) result = call(name, std::array{result, next});
    return result;
  }
  for (const Function& function : kFunctions) {
    if (function.name != name || function.arguments != arguments.size()) continue;
    if (function.for_each != nullptr) return for_each_element(arguments, function.for_each);
    if (function.along != nullptr || name == "dot" || name == "len") {
      refuse_column(name, arguments[0]);
    }
    return function.along != nullptr ? function.along(arguments[0], {})
                                     : function.for_all(arguments);
  }
  refuse_call(name, arguments.size(), other_names);
}

Value call_along(std::string_view name, Values arguments) {
  for (const Function& function : kFunctions) {
    if (function.name != name || function.along == nullptr || arguments.size() != 2) continue;
    if (arguments[1].shape().loop) throw FormulaError("an axis cannot change in a loop");
    return function.along(arguments[0], whole_numbers(arguments[1], {})[0]);
  }
  throw FormulaError("only sum, prod, mean, min, max and norm take an axis, as in sum(A, axis=0)");
}

std::optional<Op> loop_reduction(std::string_view name) {
  if (name == "sum" || name == "mean") return Op::sum;
  if (name == "prod") return Op::product;
  if (name == "min") return Op::least;
  if (name == "max") return Op::greatest;
  return {};
}

}  // namespace swarmfit::formula
