#include "tests/support/random_formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tests/support/formulas.hpp"

namespace swarmfit::test {
namespace {

struct Pattern {
  const char* text;
  double (*value)(double, double);
};

#define SWARMFIT_PATTERN(text, value)                                         \
  Pattern {                                                                   \
    text, [](double u, [[maybe_unused]] double v) -> double { return value; } \
  }

// Each keeps moderate numbers moderate, so that rounding is not magnified without end.
constexpr std::array kPatterns{
    SWARMFIT_PATTERN("({0} + {1})", u + v),
    SWARMFIT_PATTERN("({0} - 0.5*{1})", u - 0.5 * v),
    SWARMFIT_PATTERN("({0}*sin({1}) + {0})", u* std::sin(v) + u),
    SWARMFIT_PATTERN("({0}/(2 + cos({1})))", u / (2 + std::cos(v))),
    SWARMFIT_PATTERN("exp(-{0}^2)", std::exp(-u* u)),
    SWARMFIT_PATTERN("log(1 + abs({0}))", std::log(1 + std::abs(u))),
    SWARMFIT_PATTERN("sqrt(1 + {0}**2)", std::sqrt(1 + u * u)),
    SWARMFIT_PATTERN("((2 + sin({0}))^tanh({1}))", std::pow(2 + std::sin(u), std::tanh(v))),
    SWARMFIT_PATTERN("((2 + erf({0}))^-2.5)", std::pow(2 + std::erf(u), -2.5)),
    SWARMFIT_PATTERN("min({0}, {1} + 0.1)", std::min(u, v + 0.1)),
    SWARMFIT_PATTERN("max({0}, 0.3*{1}, -1)", std::max({u, 0.3 * v, -1.0})),
    SWARMFIT_PATTERN("if({0} > 0.123, sqrt({0}), {1})", u > 0.123 ? std::sqrt(u) : v),
    SWARMFIT_PATTERN("atan2({0}, 3 + sin({1}))", std::atan2(u, 3 + std::sin(v))),
    SWARMFIT_PATTERN("tan(0.8*atan({0}))", std::tan(0.8 * std::atan(u))),
    SWARMFIT_PATTERN("(asin(sin({0})/2)*acos(cos({1})/2))",
                     std::asin(std::sin(u) / 2) * std::acos(std::cos(v) / 2)),
    SWARMFIT_PATTERN("(sinh(sin({0})) - cosh(cos({1})))",
                     std::sinh(std::sin(u)) - std::cosh(std::cos(v))),
    SWARMFIT_PATTERN("(asinh({0}) + acosh(2 + {1}^2))", std::asinh(u) + std::acosh(2 + v * v)),
    SWARMFIT_PATTERN("(atanh(sin({0})/2) + erfc({1}))", std::atanh(std::sin(u) / 2) + std::erfc(v)),
    SWARMFIT_PATTERN("(expm1(cos({0})) + log1p({1}^2))",
                     std::expm1(std::cos(u)) + std::log1p(v * v)),
    SWARMFIT_PATTERN("(log2(1 + {0}^2) - log10(cbrt(2 + {1}^2)))",
                     std::log2(1 + u * u) - std::log10(std::cbrt(2 + v * v))),
    SWARMFIT_PATTERN("(mod({0} + 0.123, 1.7) + ceil({1} + 0.123))",
                     u + 0.123 - 1.7 * std::floor((u + 0.123) / 1.7) + std::ceil(v + 0.123))};

#undef SWARMFIT_PATTERN

}  // namespace

RandomFormula::RandomFormula(unsigned seed) : random_(seed), size_(seed % 3 == 0 ? 37 : 5) {
  const Part first = part(4, 0);
  const Part second = reduced(3);
  whole_ = {fmt::format("u = {}\nu + {}", first.text, second.text),
            [=](auto point, int) { return first.value(point, 0) + second.value(point, 0); }};
}

formula::FormulaProblem RandomFormula::problem() const {
  return problem_of(whole_.text,
                    {ranged("a", -2, 2), ranged("b", -2, 2), vector_of("x", -2, 2, size_)});
}

RandomFormula::Part RandomFormula::leaf(int length) {
  const int first = below(size_ - std::max(length, 1) + 1);
  const int choice = below(4);
  if (length > 0 && choice == 0) {
    return {fmt::format("(range({})/20)", length), [](auto, int i) { return i / 20.0; }};
  }
  if (length > 0 && choice == 1) {
    return {fmt::format("x[{}:{}][::-1]", first, first + length),
            [=](auto point, int i) { return point[1 + first + length - i]; }};
  }
  if (length > 0) {
    return {fmt::format("x[{}:{}]", first, first + length),
            [=](auto point, int i) { return point[2 + first + i]; }};
  }
  if (choice < 2) return {choice == 0 ? "a" : "b", [=](auto point, int) { return point[choice]; }};
  if (choice == 2) return {"0.75", [](auto, int) { return 0.75; }};
  return {fmt::format("x[{}]", first - size_), [=](auto point, int) { return point[2 + first]; }};
}

RandomFormula::Part RandomFormula::reduced(int depth) {
  const int length = size_ - below(3);
  const Part body = part(depth, length);
  const int choice = below(5);
  constexpr std::array kTexts{"mean({})", "(sum({})/9)", "prod(1 + sin({})/9)", "max({})", "{}[1]"};
  return {
      fmt::format(fmt::runtime(kTexts.at(choice)), body.text), [=](auto point, int) {
        std::vector<double> all(length);
        double product = 1;
        for (int i = 0; i < length; ++i) {
          all[i] = body.value(point, i);
          product *= 1 + std::sin(all[i]) / 9;
        }
        const double sum = std::accumulate(all.begin(), all.end(), 0.0);
        return std::array{sum / length, sum / 9, product, std::ranges::max(all), all[1]}.at(choice);
      }};
}

RandomFormula::Part RandomFormula::part(int depth, int length) {
  if (depth == 0) return leaf(length);
  if (length == 0 && depth > 1 && below(4) == 0) return reduced(1);
  const Pattern pattern = kPatterns.at(below(kPatterns.size()));
  const Part u = part(depth - 1, length);
  const Part v = part(depth - 1, below(3) == 0 ? 0 : length);
  return {fmt::format(fmt::runtime(pattern.text), u.text, v.text),
          [=](auto point, int i) { return pattern.value(u.value(point, i), v.value(point, i)); }};
}

}  // namespace swarmfit::test
