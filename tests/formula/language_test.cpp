#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <utility>

#include "tests/support/formulas.hpp"

namespace swarmfit::test {
namespace {

using ::testing::HasSubstr;

// Of the number x and the vector v, which no constant folding can reach.
std::unique_ptr<Objective> objective_of(const std::string& text,
                                        const std::vector<std::string>& constraints = {}) {
  return minimization::make_formula_objective(
      problem_of(text, {ranged("x", -9, 9), vector_of("v", -9, 9, 4)}, constraints),
      Precision::float64);
}

constexpr std::array kPoint{3.0, 1.0, 2.0, 0.0, 4.0};

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Language, ReadsAsMathematicsDoes) {
  for (const auto& [text, value] : std::initializer_list<std::pair<const char*, double>>{
           {"-x^2", -9},
           {"x**2", 9},
           {"2^-x", 0.125},
           {"2^3^2", 512},
           {"1/2", 0.5},
           {"(-2)^2", 4},
           {"(-2)^x", -8},
           {"x - 1 - 1", 1},
           {"18/x/2", 3},
           {"1e-3*.5e+3", 0.5},
           {"x^0 + x^1", 4},
           {"1 < x < 2", 0},
           {"1 < x <= 3", 1},
           {"not x == 3 or x != 2 and x > 0", 1},
           {"if(x > 3, sqrt(-1), 7)", 7},
           {"mod(-1, x) + sign(-x) + round(2.5)", 4},
           {"−x² × 2", -18},
           {"v[-1] + v[1]", 6},
           {"sum(v[1:]*v[:-1])", 2},
           {"v[::-2][1]", 2},
           {"sum(v[2:99])", 4},
           {"prod(v + 1) + mean(v)", 31.75},
           {"max(v) - min(v, x)[3]", 1},
           {"dot(v, [x, 1, 1, 2]) + len(v)", 17},
           {"sum(v*range(1, 5))", 21},
           {"norm([v[3], x])", 5},
           {"sum([v, x])", 10},
           {"sum((v - mean(v))^2)", 8.75},
           {"r = x^2; s = r + 1; r*s", 90},
           {"r = x  # remark\n(r + 1)*2\n", 8},
           {"x\n - 1", 2},
           {"y = 2*x", 6},
           {"log(e) + cos(pi)", 0}}) {
    EXPECT_DOUBLE_EQ(objective_of(text)->evaluate(kPoint, {}), value) << text;
  }
  EXPECT_DOUBLE_EQ(formula::constant_value({"2*pi", ""}), 2 * kPi);
}

TEST(Language, PutsACaretUnderTheFault) {
  EXPECT_EQ(refusal_of([] { objective_of("1 + 2x"); }),
            "formula: expected an operator such as * before this\n  1 + 2x\n       ^");
  EXPECT_EQ(refusal_of([] { objective_of("τ = 1\nτ + xx"); }),
            "formula: unknown name 'xx'; did you mean 'x'?\n  τ + xx\n      ^");
}

TEST(Language, NamesTheCause) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "empty"},
           {"x +", "ends too soon"},
           {"(x", "no ')'"},
           {"x)", "closes nothing"},
           {"x(2)", "write x*(...)"},
           {"sine(x)", "did you mean 'sin'"},
           {"sin", "is a function"},
           {"atan2(x)", "takes 2 arguments"},
           {"v", "gives 4 numbers"},
           {"v[4]", "no element 4"},
           {"x[0]", "only a vector"},
           {"v[x]", "whole number"},
           {"v[0.5]", "not 0.5"},
           {"sum(v + v[1:])", "4 and 3"},
           {"sum(v[2:2])", "empty"},
           {"sum(v[::0])", "cannot be 0"},
           {"1,5*x", "decimal point"},
           {"x % 2", "mod(a, b)"},
           {"1e999", "out of range"},
           {"x = 1; x", "already"},
           {"x; x", "only a named value"},
           {"`x", "never closed"},
           {"r = x\ns = r\n-x", "could continue"},
           {"np.exp(x)", "no dots"}}) {
    EXPECT_THAT(refusal_of([text = text] { objective_of(text); }), HasSubstr(cause)) << text;
  }
  EXPECT_THAT(refusal_of([] { objective_of("x", {"x + 1"}); }), HasSubstr("compares two sides"));
  EXPECT_THAT(refusal_of([] { objective_of("x", {"x = 1"}); }), HasSubstr("write =="));
  EXPECT_THAT(refusal_of([] { objective_of("x", {"x + 1 = 1"}); }), HasSubstr("write =="));
}

TEST(Language, HoldsItsLimits) {
  EXPECT_EQ(objective_of("x" + repeated("+x", 9999))->evaluate(kPoint, {}), 30000);
  EXPECT_EQ(objective_of(repeated("(", 200) + "x" + repeated(")", 200))->evaluate(kPoint, {}), 3);
  for (const char* opening : {"(", "-", "2^", "not ", "sin(", "[", "v["}) {
    EXPECT_THAT(refusal_of([&] { objective_of(repeated(opening, 5000) + "x"); }),
                HasSubstr("200 levels"));
  }
  EXPECT_THAT(refusal_of([] { objective_of(repeated("x+", 100001)); }),
              HasSubstr("limit is 200000"));
  EXPECT_THAT(refusal_of([] { objective_of("sum(range(-1e9, 1e9))"); }),
              HasSubstr("the limit is 5000000"));
}

TEST(Derivatives, SurviveZerosAndBranchesNotTaken) {
  const auto slopes = [](const char* text) {
    std::vector<double> gradient(kPoint.size());
    objective_of(text)->differentiate(kPoint, std::array{1.0}, gradient);
    return gradient;
  };
  EXPECT_THAT(slopes("prod(v)"), ::testing::ElementsAre(0, 0, 0, 8, 0));
  EXPECT_EQ(slopes("if(x < 0, sqrt(-x), 2*x)")[0], 2);
  EXPECT_EQ(slopes("x + (v[2]/x)^0.3 + v[2]^x")[0], 1);
  EXPECT_EQ(slopes("x + 1/(1 + exp(1000*x))")[0], 1);
}

TEST(Parameters, AreCheckedByName) {
  const auto refusal = [](const std::function<void(formula::Parameter&)>& change) {
    formula::Parameter parameter = ranged("a", -10, 10);
    change(parameter);
    return refusal_of([&] {
      minimization::make_formula_objective(problem_of("1", {parameter}), Precision::float64);
    });
  };
  EXPECT_EQ(refusal([](formula::Parameter& p) { p.start = {11}; }),
            "a: start 11 is outside the bounds, -10 to 10");
  EXPECT_THAT(refusal([](formula::Parameter& p) { p.name = "cost"; }),
              HasSubstr("a column 'cost'"));
  EXPECT_THAT(refusal([](formula::Parameter& p) { p.name = "a b"; }), HasSubstr("letters"));
  EXPECT_THAT(refusal([](formula::Parameter& p) { p.scale = formula::Scale::log; }),
              HasSubstr("above 0"));
  EXPECT_THAT(refusal([](formula::Parameter& p) { p.start = {1, 2}; }), HasSubstr("2 numbers"));
  EXPECT_THAT(refusal([](formula::Parameter& p) { p.integer = p.periodic = true; }),
              HasSubstr("periodic"));
  for (const char* name : {"y", "n", "on", "e", "min"}) {
    EXPECT_EQ(refusal([&](formula::Parameter& p) { p.name = name; }), "");
  }
}

}  // namespace
}  // namespace swarmfit::test
