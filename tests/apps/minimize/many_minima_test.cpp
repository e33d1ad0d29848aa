// Whole solves of problems that only a swarm of minima gets right.
#include <gmock/gmock.h>

#include <cmath>

#include "apps/minimize/formula_objective.hpp"
#include "apps/minimize/schedule.hpp"
#include "tests/support/minima.hpp"

namespace swarmfit::test {
namespace {

SWARMFIT_ON_EACH_DEVICE(ManyMinima);

formula::FormulaProblem eggholder(int dimensions) {
  return problem_of(
      "a = x[:-1]; b = x[1:] + 47\n"
      "0 - sum(b*sin(sqrt(abs(b + a/2))) + a*sin(sqrt(abs(a - b))))",
      {vector_of("x", -512, 512, dimensions)});
}

// The value is from Wales and Doye, 1997.
TEST_P(ManyMinima, FindsTheIcosahedronOfThirteenAtomsInFull) {
  settings.stop.target = -44.3268;
  const Solved solved = solve_formula(cluster_problem(13), settings);
  EXPECT_NEAR(solved.number("cost"), -44.326801, 1e-6);
}

// The value is from Vanaret and others, 2020.
TEST_P(ManyMinima, SolvesAChainAtItsDefaults) {
  EXPECT_NEAR(solve_formula(eggholder(5), settings).number("cost"), -3719.7248363, 1e-6);
}

// Four circles of radius 1/4 leave room for less than the best packing does.
TEST_P(ManyMinima, PacksCirclesWithinTheTolerance) {
  settings.stop.target = -1.00678;
  formula::FormulaProblem problem = packing_problem(4);
  problem.tolerance = 1e-9;
  const Solved solved = solve_formula(problem, settings);
  EXPECT_EQ(solved.text("stop"), "target");
  for (const std::string circle : {"[0]", "[1]", "[2]", "[3]"}) {
    EXPECT_LE(solved.number("r" + circle), solved.number("x" + circle) + 1e-9);
  }
}

TEST_P(ManyMinima, NeverOverrunsABudget) {
  for (const int budget : {3000, 20011, 150000}) {
    settings.stop.evaluations = budget;
    const double spent = solve_formula(eggholder(12), settings).number("evaluations");
    EXPECT_LE(spent, budget);
    EXPECT_GT(spent, 0.7 * budget);
  }
}

TEST(ManyMinimaOnThreads, ASeedRepeatsOnAnyNumber) {
  Settings settings;
  settings.device.kind = DeviceKind::cpu;
  settings.threads = 1;
  const Solved alone = solve_formula(eggholder(8), settings);
  settings.threads = 3;
  EXPECT_EQ(solve_formula(eggholder(8), settings).numbers, alone.numbers);
}

TEST(ManyMinimaAtTheLimit, AreOwedASwarmUnlessTheSearchesAgree) {
  Settings settings;
  settings.device.kind = DeviceKind::cpu;
  const minimization::Setup setup(
      minimization::make_formula_objective(eggholder(8), Precision::float64), settings);
  const minimization::Schedule schedule(setup);
  constexpr double kPastTheLimit = 1e9;
  EXPECT_FALSE(schedule.is_finished({.searches = 1, .agreeing = 1, .work = kPastTheLimit}));
  EXPECT_FALSE(schedule.is_finished({.searches = 2, .agreeing = 1, .work = kPastTheLimit}));
  EXPECT_TRUE(schedule.is_finished({.searches = 2, .agreeing = 2, .work = kPastTheLimit}));
}

TEST(AutomaticDevice, MovesToAGpuOnlyOnceTheSearchIsLong) {
  Settings settings;
  const formula::FormulaProblem easy = problem_of("sin(9*x) + x^2", {ranged("x", -3, 3)});
  EXPECT_THAT(solve_formula(easy, settings).outcome.device, testing::StartsWith("cpu"));
  if (!has_gpu()) GTEST_SKIP() << "no GPU is usable";
  settings.stop.target = -173.92;
  const Solved solved = solve_formula(cluster_problem(38), settings);
  EXPECT_THAT(solved.outcome.device, testing::StartsWith("cuda"));
  EXPECT_NEAR(solved.number("cost"), -173.928427, 1e-6);
}

}  // namespace
}  // namespace swarmfit::test
