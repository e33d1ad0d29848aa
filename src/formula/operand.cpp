// The functions that take complex numbers. Any call with real arguments goes on to functions.cpp.
#include "formula/operand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "formula/complex.hpp"
#include "formula/elementwise.hpp"
#include "formula/functions.hpp"

namespace swarmfit::formula {
namespace {

using Operands = std::span<const Operand>;
using Complexes = std::span<const Complex>;

struct ComplexFunction {
  std::string_view name;
  std::size_t arguments;
  Complex (*rule)(Complexes);
  bool is_real = false;  // its result
};

template <Complex (*kFunction)(Complex)>
Complex of_one(Complexes z) {
  return kFunction(z[0]);
}

Complex power_of_two(Complexes z) { return complex_power(z[0], z[1]); }

constexpr auto kComplexFunctions = std::to_array<ComplexFunction>(
    {{"*", 2, [](Complexes z) { return z[0] * z[1]; }},
     {"/", 2, [](Complexes z) { return z[0] / z[1]; }},
     {"^", 2, power_of_two},
     {"pow", 2, power_of_two},
     {"exp", 1, of_one<complex_exp>},
     {"log", 1, of_one<complex_log>},
     {"ln", 1, of_one<complex_log>},
     {"sqrt", 1, of_one<complex_sqrt>},
     {"sin", 1, of_one<complex_sin>},
     {"cos", 1, of_one<complex_cos>},
     {"tanh", 1, of_one<complex_tanh>},
     {"conj", 1, [](Complexes z) { return Complex{z[0].re, 0 - z[0].im}; }},
     {"re", 1, [](Complexes z) { return z[0]; }, true},
     {"im", 1, [](Complexes z) { return Complex{z[0].im, {}}; }, true},
     {"abs", 1, [](Complexes z) { return Complex{modulus(z[0]), {}}; }, true},
     {"arg", 1, [](Complexes z) { return Complex{apply(Op::atan2, z[0].im, z[0].re), {}}; },
      true}});

Operand for_each_complex(const ComplexFunction& function, Operands arguments) {
  std::vector<Value> parts;
  for (const Operand& z : arguments) {
    parts.insert(parts.end(), {z.re, z.im.value_or(Value::number(z.re.graph().constant(0)))});
  }
  const auto part = [&](Expr Complex::* which) {
    return for_each_element(parts, [&](std::span<const Expr> x) {
      std::vector<Complex> numbers;
      for (std::size_t i = 0; i < x.size(); i += 2) numbers.push_back({x[i], x[i + 1]});
      return function.rule(numbers).*which;
    });
  };
  if (function.is_real) return part(&Complex::re);
  return {part(&Complex::re), part(&Complex::im)};
}

// For a function that is linear in each of its two arguments.
Operand bilinear(std::string_view name, const Operand& a, const Operand& b) {
  const auto of = [&](const Value& x, const Value& y) { return call(name, std::array{x, y}); };
  if (!a.im) return b.map([&](const Value& y) { return of(a.re, y); });
  if (!b.im) return a.map([&](const Value& x) { return of(x, b.re); });
  return {call("-", std::array{of(a.re, b.re), of(*a.im, *b.im)}),
          call("+", std::array{of(a.re, *b.im), of(*a.im, b.re)})};
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

const Value& Operand::real(std::string_view what) const {
  if (im)
    throw FormulaError(fmt::format("{} cannot be complex; take re, im, abs or arg of it", what));
  return re;
}

void refuse_complex(std::string_view function) {
  throw FormulaError(fmt::format("{} takes no complex numbers; take re, im, abs or arg of them",
                                 excerpt(function)));
}

Value Operand::imaginary() const { return im ? *im : Value(re.graph().constant(0), re.shape()); }

Operand call_on_operands(std::string_view name, Operands arguments,
                         std::span<const std::string_view> other_names) {
  std::vector<Value> reals(arguments.size());
  std::ranges::transform(arguments, reals.begin(), &Operand::re);
  const auto is_complex = [](const Operand& z) { return z.im.has_value(); };
  if (std::ranges::none_of(arguments, is_complex)) return call(name, reals, other_names);

  for (const ComplexFunction& function : kComplexFunctions) {
    if (function.name == name && function.arguments == arguments.size())
      return for_each_complex(function, arguments);
  }
  // This also refuses a wrong name, or a wrong number of arguments.
  Value of_reals = call(name, reals, other_names);
  if (name == "len") return of_reals;
  if (is_one_of(name, {"+", "-", "sum", "mean", "cumsum", ".T"})) {
    return map_all(arguments, [&](std::span<const Value> parts) { return call(name, parts); });
  }
  if (is_one_of(name, {"dot", "@", "convolve"})) return bilinear(name, arguments[0], arguments[1]);
  if (is_one_of(name, {"if", "where"})) {
    const Value& condition = arguments[0].real("a condition");
    return {std::move(of_reals),
            call(name, std::array{condition, arguments[1].imaginary(), arguments[2].imaginary()})};
  }
  refuse_complex(name);
}

Operand call_along_operands(std::string_view name, Operands arguments) {
  std::vector<Value> parts;
  for (const Operand& argument : arguments) {
    const bool may_be_complex = parts.empty() && is_one_of(name, {"sum", "mean"});
    parts.push_back(may_be_complex
                        ? argument.re
                        : argument.real(fmt::format("an argument of {}", excerpt(name))));
  }
  return arguments[0].map([&](const Value& part) {
    parts[0] = part;
    return call_along(name, parts);
  });
}

}  // namespace swarmfit::formula
