#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>

#include "apps/minimize/test_function.hpp"
#include "swarmfit/error.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

using enum ObjectiveKind;

SWARMFIT_ON_EACH_DEVICE(Driver);

Settings textbook(Settings settings, int iterations) {
  settings.swarm.strategy = Strategy::plain;
  settings.swarm.iterations = iterations;
  settings.polish = false;
  settings.stop.stall = kStallOff;
  return settings;
}

TEST_P(Driver, FindsEasyMinimaAtItsDefaults) {
  for (const auto& [function, dimensions] :
       {std::pair{sphere, 2}, {sphere, 30}, {rosenbrock, 2}, {rastrigin, 2}, {ackley, 5}}) {
    const Solved solved = solve_function(function, dimensions, settings);
    EXPECT_LT(solved.number("cost"), 1e-8) << static_cast<int>(function);
    EXPECT_EQ(solved.text("status"), "ok");
  }
}

TEST_P(Driver, ConvergesUnderEachRuleTopologyAndBoundary) {
  settings = textbook(settings, 400);
  for (const Rule rule : {Rule::inertia, Rule::constriction}) {
    settings.swarm.rule = rule;
    settings.swarm.topology = rule == Rule::inertia ? Topology::ring : Topology::global;
    settings.swarm.boundary = rule == Rule::inertia ? Boundary::reflect : Boundary::clamp;
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      settings.precision = precision;
      EXPECT_LT(solve_function(sphere, 5, settings).number("cost"), 1e-8);
    }
  }
}

TEST_P(Driver, PrintsTheCostOfThePrintedPointWhenCutOff) {
  settings = textbook(settings, 3);
  settings.precision = Precision::float32;
  for (const Topology topology : {Topology::global, Topology::ring}) {
    settings.swarm.topology = topology;
    const auto solver = minimization::make_function_solver(rastrigin, 2, false, settings);
    const Solved solved = solve(*solver);
    const std::array x{solved.number("x[0]"), solved.number("x[1]")};
    EXPECT_EQ(solved.number("cost"),
              minimization::make_test_function(rastrigin, 2, false)->evaluate(x, {}));
    EXPECT_EQ(solved.number("iterations"), 3);
    EXPECT_EQ(solved.number("evaluations"), 4 * solver->plan().particles);
    EXPECT_EQ(solved.text("stop"), "iterations");
  }
}

TEST_P(Driver, NamesTheRuleThatStoppedIt) {
  const Settings endless = textbook(settings, 2000000000);
  const auto stopped_by = [&](const StopSettings& stop) {
    Settings limited = endless;
    limited.stop = stop;
    return solve_function(rastrigin, 2, limited);
  };
  EXPECT_EQ(stopped_by({20, {}, {}, {}}).text("stop"), "stall");
  EXPECT_EQ(stopped_by({kStallOff, {}, {}, 0.05}).text("stop"), "seconds");
  const Solved reached = stopped_by({kStallOff, 1.5, {}, {}});
  EXPECT_EQ(reached.text("stop"), "target");
  EXPECT_LE(reached.number("cost"), 1.5);
}

TEST_P(Driver, KeepsToItsEvaluationsWithPolishAndRestarts) {
  for (const int budget : {1, 65, 1000, 5000}) {
    settings.stop.evaluations = budget;
    settings.swarm.restarts = 1000;
    const Solved solved = solve_function(rastrigin, 2, settings);
    EXPECT_LE(solved.number("evaluations"), budget);
    EXPECT_GE(solved.number("evaluations"), 0.6 * budget);
    EXPECT_EQ(solved.text("stop"), "evaluations");
  }
}

TEST_P(Driver, HasAResultHoweverEarlyTheDeadline) {
  settings.stop.seconds = 1e-9;
  for (const int threads : {1, 2}) {
    settings.threads = threads;
    const Solved solved = solve_function(rastrigin, 40, settings);
    EXPECT_EQ(solved.text("stop"), "seconds");
    EXPECT_GT(solved.number("cost"), 0);
  }
}

TEST_P(Driver, MaximizesUpToABound) {
  const Solved solved = solve(*minimization::make_function_solver(sphere, 2, true, settings));
  EXPECT_DOUBLE_EQ(solved.number("cost"), 2 * 5.12 * 5.12);
  EXPECT_EQ(solved.text("status"), "at_bound");
}

TEST_P(Driver, RunsWithOneParticle) {
  settings.swarm.particles = 1;
  EXPECT_LT(solve_function(sphere, 1, settings).number("cost"), 1e-12);
}

TEST_P(Driver, TracesEachIterationWithoutChangingTheResult) {
  settings = textbook(settings, 25);
  std::vector<double> costs;
  runtime::Observer observer;
  observer.trace = [&](const runtime::Step& step) {
    costs.push_back(step.cost);
    EXPECT_EQ(step.iteration, std::ssize(costs));
  };
  const Solved traced =
      solve(*minimization::make_function_solver(rastrigin, 2, false, settings), {observer});
  ASSERT_EQ(costs.size(), 25);
  EXPECT_TRUE(std::ranges::is_sorted(costs, std::greater{}));
  EXPECT_NEAR(costs.back(), traced.number("cost"), 1e-9);
  EXPECT_EQ(traced.numbers, solve_function(rastrigin, 2, settings).numbers);
  settings.seed = 2;
  EXPECT_NE(traced.numbers, solve_function(rastrigin, 2, settings).numbers);
}

TEST_P(Driver, KeepsTheBestSoFarWhenInterrupted) {
  std::atomic<bool> interrupt = false;
  double last = 0;
  runtime::Observer observer;
  observer.interrupt = &interrupt;
  observer.trace = [&](const runtime::Step& step) {
    last = step.cost;
    interrupt = step.iteration == 10;
  };
  const Solved solved =
      solve(*minimization::make_function_solver(rastrigin, 2, false, settings), {observer});
  EXPECT_TRUE(solved.outcome.interrupted);
  EXPECT_EQ(solved.text("stop"), "interrupted");
  EXPECT_EQ(solved.number("iterations"), 10);
  EXPECT_NEAR(solved.number("cost"), last, 1e-9);
}

TEST_P(Driver, RefusesASwarmBeyondMemory) {
  settings.swarm.particles = 1000000000;
  EXPECT_THROW(solve_function(sphere, 10000, settings), MachineError);
  EXPECT_THROW(solve_function(sphere, 2000000000, settings), MachineError);
}

}  // namespace
}  // namespace swarmfit::test
