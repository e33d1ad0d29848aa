#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/formulas.hpp"

namespace swarmfit::test {
namespace {

SWARMFIT_ON_EACH_DEVICE(Minimize);

formula::Parameter integer(const std::string& name, double min, double max) {
  formula::Parameter parameter = ranged(name, min, max);
  parameter.integer = true;
  return parameter;
}

TEST_P(Minimize, EndsOnABoundAndNeverLeavesTheBox) {
  // Outside the box the cost would be far lower.
  const Solved solved =
      solve_formula(problem_of("x + y - 100*(x < 0.001 or y < 5 or x > 0.5 or y > 30)",
                               {ranged("x", 0.001, 0.5), ranged("y", 5, 30)}),
                    settings);
  EXPECT_DOUBLE_EQ(solved.number("cost"), 5.001);
  EXPECT_EQ(solved.text("status"), "at_bound");
}

TEST_P(Minimize, FindsTheEdgeOfWhereTheFormulaIsDefined) {
  const Solved solved = solve_formula(problem_of("sqrt(x - 0.9)", {ranged("x", -1, 1)}), settings);
  EXPECT_LT(solved.number("cost"), 1e-7);
  const Solved nowhere = solve_formula(problem_of("sqrt(x - 0.9)", {ranged("x", -1, 0)}), settings);
  EXPECT_EQ(nowhere.text("status"), "not_finite");
  EXPECT_TRUE(std::isnan(nowhere.number("x")));
  EXPECT_EQ(nowhere.outcome.unsolved, 1);
}

TEST_P(Minimize, IsNeverWorseThanItsStart) {
  formula::FormulaProblem problem = problem_of("min(1, 1e6*abs(x - 7))", {ranged("x", -10, 10)});
  problem.parameters[0].start = {7};
  for (const bool polish : {true, false}) {
    settings.polish = polish;
    EXPECT_EQ(solve_formula(problem, settings).number("cost"), 0);
  }
}

TEST_P(Minimize, RunsTheSmallestJobs) {
  const formula::FormulaProblem problem = problem_of("(x - 3)^2", {ranged("x", -10, 10)});
  EXPECT_LT(solve_formula(problem, settings).number("cost"), 1e-16);
  const Solved fixed = solve_formula(problem_of("(x - 3)^2", {ranged("x", 5, 5)}), settings);
  EXPECT_EQ(fixed.number("cost"), 4);
  EXPECT_EQ(fixed.text("status"), "ok");
  settings.swarm.particles = 1;
  EXPECT_LT(solve_formula(problem, settings).number("cost"), 1e-16);
}

TEST_P(Minimize, PrintsTheFormulasOwnValueWhenCutOff) {
  formula::FormulaProblem problem =
      problem_of("sin(3*x)*rate", {ranged("x", -2, 2), ranged("rate", 1e-3, 10)});
  problem.parameters[1].scale = formula::Scale::log;
  problem.maximize = true;
  settings.swarm.iterations = 3;
  settings.precision = Precision::float32;
  settings.polish = false;
  const Solved solved = solve_formula(problem, settings);
  EXPECT_EQ(solved.number("cost"), std::sin(3 * solved.number("x")) * solved.number("rate"));
  EXPECT_GT(solved.number("cost"), 1);
}

TEST_P(Minimize, HandlesEveryKindOfParameter) {
  formula::FormulaProblem problem = problem_of(
      "(k - 6.4)^2 + (a/1000 - 2.6)^2 + log(rate/3e-6)^2 + 1 - cos(phase - 6.283) + sum((x - g)^2)",
      {integer("k", 3, 10), listed("a", {2000, 500, 3000, 1000}), ranged("rate", 1e-9, 10),
       ranged("phase", 0, 2 * kPi), vector_of("x", -1, 1, 3), ranged("g", 0.25, 0.25)});
  problem.parameters[2].scale = formula::Scale::log;
  problem.parameters[3].periodic = true;
  const Solved solved = solve_formula(problem, settings);
  EXPECT_NEAR(solved.number("cost"), 0.32, 1e-12);
  EXPECT_EQ(solved.number("k"), 6);
  EXPECT_EQ(solved.number("a"), 3000);
  EXPECT_NEAR(solved.number("rate"), 3e-6, 1e-11);
  EXPECT_NEAR(solved.number("phase"), 6.283, 1e-6);
  EXPECT_NEAR(solved.number("x[2]"), 0.25, 1e-6);
  EXPECT_EQ(solved.number("g"), 0.25);
  EXPECT_EQ(solved.text("status"), "ok");
}

TEST_P(Minimize, MeetsAnEqualityOrSaysThatItCannot) {
  formula::FormulaProblem problem =
      problem_of("x^2 + y^2", {ranged("x", -2, 2), ranged("y", -2, 2)}, {"x + y == 2"});
  const Solved solved = solve_formula(problem, settings);
  EXPECT_NEAR(solved.number("cost"), 2, 1e-9);
  EXPECT_NEAR(solved.number("x"), 1, 1e-6);

  problem.constraints.push_back({"(x - 1)^2 + y^2 <= 0.25", "disc"});
  const Solved impossible = solve_formula(problem, settings);
  EXPECT_EQ(impossible.text("status"), "infeasible");
  EXPECT_TRUE(std::isnan(impossible.number("cost")));
  EXPECT_THAT(impossible.warnings,
              ::testing::ElementsAre(::testing::HasSubstr("no point was found")));
}

TEST_P(Minimize, MeetsACurvedEqualityInFarTooWideABox) {
  const formula::FormulaProblem can = problem_of(
      "2*pi*r*(r + h)", {ranged("r", 0, 1e4), ranged("h", 0, 1e4)}, {"pi*r^2*h == 1000"});
  for (const Strategy strategy : {Strategy::automatic, Strategy::plain}) {
    settings.swarm.strategy = strategy;
    EXPECT_NEAR(solve_formula(can, settings).number("cost"), 553.58104, 1e-4);
  }
}

TEST_P(Minimize, WarnsOfASolutionThatLivesOnTheTolerance) {
  const Solved solved = solve_formula(
      problem_of("r^2 + r*h", {ranged("r", 0, 1), ranged("h", 0, 1)}, {"r^2*h >= 1e-6"}), settings);
  EXPECT_THAT(solved.warnings, ::testing::ElementsAre(::testing::HasSubstr("`tolerance` allows")));
}

TEST_P(Minimize, TakesChainedStrictAndVectorConstraints) {
  const Solved solved =
      solve_formula(problem_of("miss = x - [3, 1, 2, 5]; sum(miss^2) - k",
                               {vector_of("x", -9, 9, 4), integer("k", 0, 9)},
                               {"x[1:] >= x[:-1]", "2 <= k < 5", "miss[3] <= -1"}),
                    settings);
  EXPECT_NEAR(solved.number("cost"), 2 + 1 - 4, 1e-7);
  EXPECT_EQ(solved.number("k"), 4);
}

// The best known costs are those of the literature on these designs.
TEST_P(Minimize, SolvesBadlyScaledDesigns) {
  const formula::FormulaProblem spring = problem_of(
      "(n + 2)*D*d^2", {ranged("d", 0.05, 2), ranged("D", 0.25, 1.3), ranged("n", 2, 15)},
      {"D^3*n >= 71785*d^4", "(4*D^2 - d*D)/(12566*(D*d^3 - d^4)) + 1/(5108*d^2) <= 1",
       "140.45*d >= D^2*n", "D + d <= 1.5"});
  EXPECT_NEAR(solve_formula(spring, settings).number("cost"), 0.01266523, 2e-8);

  const formula::FormulaProblem vessel = problem_of(
      "0.6224*s*r*l + 1.7781*h*r^2 + 3.1661*s^2*l + 19.84*s^2*r",
      {ranged("s", 0, 99), ranged("h", 0, 99), ranged("r", 10, 200), ranged("l", 10, 200)},
      {"s >= 0.0193*r", "h >= 0.00954*r", "pi*r^2*l + 4/3*pi*r^3 == 1296000"});
  EXPECT_NEAR(solve_formula(vessel, settings).number("cost"), 5885.3328, 1e-2);
}

TEST_P(Minimize, PrefersAnyFeasiblePointWithoutAPolish) {
  settings.polish = false;
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    settings.precision = precision;
    const Solved solved =
        solve_formula(problem_of("1e9*(x + y)", {ranged("x", -99, 99), ranged("y", -99, 99)},
                                 {"(x - 50)^2 + (y - 50)^2 <= 0.01"}),
                      settings);
    EXPECT_LE(std::hypot(solved.number("x") - 50, solved.number("y") - 50), 0.10001);
    EXPECT_NEAR(solved.number("x"), 50 - 0.1 / std::sqrt(2), 0.01);
  }
}

}  // namespace
}  // namespace swarmfit::test
