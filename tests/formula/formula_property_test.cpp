#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>

#include "backends/devices.hpp"
#include "backends/simd/formulas.hpp"
#include "base/work_sharing.hpp"
#include "formula/block_interpreter.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/random_formula.hpp"

namespace swarmfit::test {
namespace {

// Each particle's best cost must be the formula's value at its best point.
void expect_costs_of(const RandomFormula& formula, backends::Backend& backend, double tolerance) {
  backend.staging().front() = 0;
  backend.load(backends::row_streams(1, 0, 1));
  backend.start(std::array{2});
  backend.advance(2);
  const backends::SwarmState state = backend.states().front();
  const std::size_t size = state.best.size() / state.best_cost.size();
  for (std::size_t p = 0; p < state.best_cost.size(); ++p) {
    const double wanted = formula.value(std::span(state.best).subspan(p * size, size));
    ASSERT_NEAR(state.best_cost[p], wanted, tolerance * (1 + std::abs(wanted)))
        << backend.name() << ": " << formula.problem().formula.text;
  }
}

SWARMFIT_ON_EACH_DEVICE(RandomFormulas);

TEST_P(RandomFormulas, HaveTheirValues) {
  settings.swarm.particles = 19;
  settings.threads = 1;
  // Each costs a GPU a compilation.
  const unsigned count = GetParam() == DeviceKind::cuda ? 24 : 60;
  for (unsigned seed = 0; seed < count; ++seed) {
    const RandomFormula formula(seed);
    settings.precision = seed % 4 == 1 ? Precision::float32 : Precision::float64;
    const double tolerance = settings.precision == Precision::float32 ? 1e-4 : 1e-12;
    const Plan plan = minimization::make_formula_solver(formula.problem(), settings)->plan();
    if (GetParam() != DeviceKind::cpu) {
      expect_costs_of(formula, *backends::make_backend(plan, 1), tolerance);
      continue;
    }
    for (const backends::simd::Kernels* kernels : backends::simd::available_kernels()) {
      expect_costs_of(formula, *backends::simd::make_backend(plan, 1, *kernels), tolerance);
    }
  }
}

TEST(RandomFormula, DerivativesMatchFiniteDifferences) {
  constexpr double kStep = 1e-6;
  std::mt19937 random(7);
  for (unsigned seed = 0; seed < 80; ++seed) {
    const RandomFormula formula(seed);
    const auto objective =
        minimization::make_formula_objective(formula.problem(), Precision::float64);
    std::vector<double> x(objective->axes.size());
    for (double& value : x) value = std::uniform_real_distribution(-2.0, 2.0)(random);
    std::vector<double> gradient(x.size());
    objective->differentiate(x, std::array{1.0}, gradient);
    for (std::size_t d = 0; d < x.size(); ++d) {
      const auto at = [&](double shift) {
        std::vector<double> moved = x;
        moved[d] += shift;
        return formula.value(moved);
      };
      ASSERT_NEAR(gradient[d], (at(kStep) - at(-kStep)) / (2 * kStep),
                  1e-6 * (1 + std::abs(gradient[d])))
          << d << ": " << formula.problem().formula.text;
    }
  }
}

TEST(BlockInterpreter, GivesTheBitsOfTheReference) {
  std::vector problems{problem_of("m = mean(x); sum(sin(x[1:]*x[:-1] - m)) + max(tanh(x[::3]))",
                                  {vector_of("x", -2, 2, 9001)})};
  for (unsigned seed = 0; seed < 60; ++seed) problems.push_back(RandomFormula(seed).problem());
  std::mt19937 random(7);
  for (const auto& problem : problems) {
    const Problem compiled =
        minimization::make_formula_objective(problem, Precision::float64)->problem();
    std::vector<double> x(compiled.axes.size());
    for (double& value : x) value = std::uniform_real_distribution(-2.0, 2.0)(random);
    double wanted = 0;
    formula::interpret<double>(*compiled.formula.program, {x.data()}, &wanted);
    const formula::BlockInterpreter interpreter(*compiled.formula.program);
    for (const int threads : {1, 2}) {
      double found = 0;
      run_tasks(1, threads, [&](std::size_t) { interpreter.run({x.data()}, &found); });
      ASSERT_EQ(found, wanted) << problem.formula.text;
    }
  }
}

TEST(Bytecode, MatchesTheCLibraryOnEveryKindOfNumber) {
  constexpr double kInfinite = std::numeric_limits<double>::infinity();
  const std::vector numbers{0.0,   1.0,   -1.0,      0.5,        -2.5,        3.0,     1e-310,
                            1e-20, 709.7, 710.0,     -700.0,     -800.0,      99999.0, 1.7e9,
                            -3e15, 1e300, kInfinite, -kInfinite, std::nan("")};
  for (const char* text : {"exp(a)", "log(a)", "sin(a)", "cos(a)", "floor(a)", "abs(a)", "a^b",
                           "min(a, b)", "max(a, b)", "a/b", "sqrt(a)", "a <= b"}) {
    const auto objective = minimization::make_formula_objective(
        problem_of(text, {ranged("a", 0, 1), ranged("b", 0, 1)}), Precision::float64);
    for (const backends::simd::Kernels* kernels : backends::simd::available_kernels()) {
      const backends::simd::FormulaCosts bytecode(*objective->problem().formula.program, *kernels);
      for (const double a : numbers) {
        for (const double b : numbers) {
          double found = 0;
          bytecode.evaluate(std::array{a, b}, nullptr, {&found, 1});
          const double wanted = objective->evaluate(std::array{a, b}, {});
          const double slack = text[0] == 's' || text[0] == 'c' ? 2e-11 : 1e-300;
          EXPECT_TRUE(std::isfinite(wanted)
                          ? std::abs(found - wanted) <= 2e-13 * std::abs(wanted) + slack
                          : std::isnan(found))
              << kernels->name << ": " << text << " at " << a << ", " << b << " is " << found;
        }
      }
    }
  }
}

}  // namespace
}  // namespace swarmfit::test
