#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <stdexcept>

#include "apps/minimize/black_box/solver.hpp"
#include "apps/minimize/test_function.hpp"
#include "swarmfit/error.hpp"
#include "tests/support/formulas.hpp"

namespace swarmfit::test {
namespace {

using Cost = std::function<double(std::span<const double> x)>;

// Solves a black box, and holds the solver to its bounds and to its count of evaluations.
Solved solve_black_box(const Cost& cost, const std::vector<double>& lower,
                       const std::vector<double>& upper, const Settings& settings) {
  const std::size_t n = lower.size();
  int calls = 0;
  int strays = 0;
  black_box::Statement stated;
  stated.box.workers = 0;
  stated.box.caller = [&](std::span<const Call> wanted, double, std::vector<Reply>& replies) {
    for (const Call& call : wanted) {
      const std::span x(call.x);
      for (std::size_t d = 0; d < n; ++d) strays += x[d] >= lower[d] && x[d] <= upper[d] ? 0 : 1;
      replies.emplace_back(cost(x)).number = call.number;
      ++calls;
    }
  };
  std::vector<Axis>& axes = stated.box.bounds.emplace(n);
  for (std::size_t d = 0; d < n; ++d) axes[d] = {{lower[d], upper[d]}};
  Solved solved =
      solve(*black_box::make_solver(stated, settings, [](const std::string&) {}, nullptr));
  EXPECT_EQ(strays, 0);
  EXPECT_EQ(solved.number("evaluations"), calls);
  return solved;
}

Solved solve_in_cube(const Cost& cost, int dimensions, const Settings& settings) {
  return solve_black_box(cost, std::vector<double>(dimensions, -4),
                         std::vector<double>(dimensions, 6), settings);
}

// Sums `term` over the offsets from (1, 1, ...), mirrored in a slanted plane to mix them.
Cost slanted(const std::function<double(double offset, int d)>& term) {
  return [=](std::span<const double> x) {
    double mean = 0;
    for (const double coordinate : x) mean += (coordinate - 1) / static_cast<double>(x.size());
    double sum = 0;
    for (int d = 0; d < std::ssize(x); ++d) sum += term(x[d] - 1 - 2 * mean, d);
    return sum;
  };
}

double ripple(double offset, int /*d*/) {
  return square(offset) + 10 - 10 * std::cos(2 * std::numbers::pi * offset);
}

double kink(double offset, int d) { return std::pow(4, d) * std::abs(offset); }

Settings aiming_at(double target, int evaluations) {
  Settings settings;
  settings.stop.target = target;
  settings.stop.evaluations = evaluations;
  return settings;
}

TEST(Strategy, ItsSwarmsAloneFollowASlantedNarrowValley) {
  Settings settings = aiming_at(1e-9, 60000);
  settings.polish = false;
  const Cost valley =
      slanted([](double offset, int d) { return std::pow(10, d) * square(offset); });
  EXPECT_EQ(solve_in_cube(valley, 7, settings).text("stop"), "target");
  settings.swarm.strategy = Strategy::plain;
  EXPECT_GT(solve_in_cube(valley, 7, settings).number("cost"), 1e-3);
}

TEST(Strategy, PolishesPastKinks) {
  Settings settings;
  settings.swarm.restarts = 0;
  settings.swarm.iterations = 10;
  EXPECT_LT(solve_in_cube(slanted(kink), 5, settings).number("cost"), 1e-10);
}

TEST(Strategy, SeesThroughSlantedRipples) {
  EXPECT_EQ(solve_in_cube(slanted(ripple), 5, aiming_at(1e-9, 100000)).text("stop"), "target");
}

TEST(Strategy, SolvesRastriginInThirtyDimensions) {
  EXPECT_EQ(solve_function(ObjectiveKind::rastrigin, 30, aiming_at(1e-9, 100000)).text("stop"),
            "target");
}

TEST(Strategy, LooksAmongTheSmallValuesOfAWideRange) {
  const Cost well = [](std::span<const double> x) {
    return -std::exp(-square(std::log(x[0] / 2e-4)) - square(std::log(x[1] / 0.03)));
  };
  EXPECT_EQ(solve_black_box(well, {1e-6, 0}, {1e9, 1e6}, aiming_at(1e-9 - 1, 20000)).text("stop"),
            "target");
}

TEST(Strategy, CopesWithFixedAxesBoundsAndHoles) {
  const Cost slope = [](std::span<const double> x) {
    return x[0] > 0.4 ? -infinity<double>()
                      : x[0] + x[1] + std::abs(x[2] - 7) + 0 * std::sqrt(x[2]);
  };
  const Solved solved = solve_black_box(slope, {0.001, 5, -30}, {0.5, 5, 30}, {});
  EXPECT_NEAR(solved.number("cost"), 5.001, 1e-9);
  EXPECT_EQ(solved.text("status"), "at_bound");
}

TEST(Strategy, SpendsABudgetAndNeverMore) {
  for (const DeviceKind device : {DeviceKind::reference, DeviceKind::cpu}) {
    for (const int budget : {1, 2, 17, 40, 333, 3000}) {
      Settings settings = aiming_at(-1, budget);
      settings.device.kind = device;
      const Solved solved = solve_in_cube(slanted(ripple), 3, settings);
      EXPECT_EQ(solved.number("evaluations"), budget);
      EXPECT_EQ(solved.text("stop"), "evaluations");
    }
  }
}

TEST(Strategy, EndsEarlyOnceItsSearchesAgree) {
  const Solved solved = solve_function(ObjectiveKind::sphere, 2, {});
  EXPECT_EQ(solved.number("searches"), 10);
  EXPECT_EQ(solved.number("agreeing"), 10);
  EXPECT_LT(solved.number("evaluations"), 30000);
  EXPECT_EQ(solved.text("stop"), "stall");
}

TEST(Strategy, KeepsToTheSizesThatAJobSets) {
  Settings settings;
  settings.polish = false;
  settings.swarm.particles = 11;
  settings.swarm.iterations = 20;
  settings.swarm.restarts = 7;
  const Solved solved = solve_function(ObjectiveKind::rastrigin, 4, settings);
  EXPECT_EQ(solved.number("searches"), 8);
  EXPECT_EQ(solved.number("agreeing"), 1);
  EXPECT_LE(solved.number("iterations"), 8 * 20);
}

TEST(Strategy, PlainIsOnlyTextbookSwarmsOnEitherCpuBackEnd) {
  Settings settings;
  settings.polish = false;
  settings.swarm.strategy = Strategy::plain;
  settings.swarm.particles = 11;
  settings.swarm.iterations = 12;
  settings.swarm.restarts = 2;
  const Cost sphere = [](std::span<const double> x) { return square(x[0]) + square(x[1]); };
  for (const Topology topology : {Topology::global, Topology::ring}) {
    settings.swarm.topology = topology;
    const double built_in = solve_function(ObjectiveKind::sphere, 2, settings).number("cost");
    for (const DeviceKind device : {DeviceKind::reference, DeviceKind::cpu}) {
      settings.device.kind = device;
      const Solved solved = solve_black_box(sphere, {-5.12, -5.12}, {5.12, 5.12}, settings);
      EXPECT_EQ(solved.number("evaluations"), 3 * 13 * 11);
      EXPECT_NEAR(solved.number("cost"), built_in, 1e-9 * built_in);
    }
  }
}

TEST(Strategy, ASeedRepeatsOnAnyNumberOfThreads) {
  // Costly enough for the host's swarms to share out their particles.
  const formula::FormulaProblem problem =
      problem_of("sum(abs(x - 0.3))", {vector_of("x", 0, 1, 4000)});
  Settings settings = aiming_at(0, 2500);
  settings.polish = false;
  settings.swarm.particles = 40;
  settings.swarm.iterations = 20;
  settings.threads = 1;
  const Solved alone = solve_formula(problem, settings);
  settings.threads = 2;
  EXPECT_TRUE(solve_formula(problem, settings).numbers == alone.numbers);
}

TEST(Strategy, ItsRoundsGiveTheSameBitsOnAnyNumberOfThreads) {
  const formula::FormulaProblem problem =
      problem_of("sum(x^2/50 - cos(3*x)) + sum(abs(x[1:] - x[:-1]))", {vector_of("x", -9, 7, 24)});
  for (const double target : {-1e9, -20.0}) {
    Settings settings = aiming_at(target, 40000);
    settings.threads = 1;
    const Solved alone = solve_formula(problem, settings);
    EXPECT_EQ(alone.text("stop"), target == -20 ? "target" : "evaluations");
    settings.threads = 3;
    EXPECT_TRUE(solve_formula(problem, settings).numbers == alone.numbers);
  }
}

TEST(Strategy, ItsRoundsShareABudgetAndNeverOverrunIt) {
  const formula::FormulaProblem problem =
      problem_of("sum(x^2 - cos(5*x))", {vector_of("x", -4, 5, 4)}, {"sum(x) >= 1"});
  for (int budget = 100; budget < 30000; budget += budget / 2) {
    Settings settings;
    settings.stop = {kStallOff, {}, budget, {}};
    const Solved solved = solve_formula(problem, settings);
    EXPECT_LE(solved.number("evaluations"), budget);
    EXPECT_GE(solved.number("evaluations"), 0.6 * budget);
    EXPECT_EQ(solved.text("stop"), "evaluations");
  }
}

TEST(Strategy, PassesOnWhatABlackBoxThrowsAndRefusesBadBounds) {
  const Cost failing = [](std::span<const double>) -> double { throw std::domain_error("broken"); };
  EXPECT_THROW(solve_in_cube(failing, 2, {}), std::domain_error);
  EXPECT_THROW(solve_black_box(failing, {1}, {0}, {}), InputError);
  EXPECT_THROW(solve_black_box(failing, {}, {}, {}), InputError);
}

}  // namespace
}  // namespace swarmfit::test
