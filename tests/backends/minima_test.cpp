// The swarm of minima on the CPU's back ends.
#include "tests/support/minima.hpp"

#include "backends/reference/minima.hpp"
#include "backends/simd/minima.hpp"
#include "base/bytes.hpp"
#include "base/work_sharing.hpp"

namespace swarmfit::test {
namespace {

void run_epochs(backends::MinimaBackend& backend, MinimaSwarm& swarm, int epochs) {
  for (int epoch = 0; epoch < epochs; ++epoch) {
    backend.advance(swarm.ask());
    swarm.tell();
  }
}

// The best point of one particle's first descent, on the reference.
Solution descend(const formula::FormulaProblem& stated) {
  const MinimaCase problem(stated);
  MinimaSwarm swarm = problem.swarm(1, Precision::float64);
  const auto backend = backends::reference::make_minima_backend(problem.merit, Precision::float64);
  for (int epoch = 0; epoch < 20 && swarm.best().x.empty(); ++epoch) {
    MinimaBatch batch = swarm.ask();
    batch.rules.evaluations = batch.rules.longest_descent + 1;
    backend->advance(batch);
    swarm.tell();
  }
  return swarm.best();
}

TEST(MinimaSwarm, DescendsACurvedValley) {
  const Solution best =
      descend(problem_of("100*(y - x^2)^2 + (1 - x)^2", {ranged("x", -2, 2), ranged("y", -1, 3)}));
  EXPECT_LT(best.cost, 1e-12);
}

TEST(MinimaSwarm, DescendsOntoItsBounds) {
  const Solution best =
      descend(problem_of("(x + y - 9)^2 + (z - x/4)^2",
                         {ranged("x", 0, 2), ranged("y", 0.1, 0.7), ranged("z", 0, 1)}));
  EXPECT_EQ(best.x.at(0), 2);
  EXPECT_EQ(best.x.at(1), 0.7);
  EXPECT_NEAR(best.x.at(2), 0.5, 1e-4);
}

TEST(MinimaSwarm, MeetsConstraintsOfVeryDifferentSizes) {
  const Solution best = descend(problem_of("x + y", {ranged("x", -2, 2), ranged("y", -2, 2)},
                                           {"1e6*(x^2 + y^2) == 1e6", "1e-6*x >= -0.6e-6"}));
  EXPECT_NEAR(best.cost, -1.4, 1e-6);
}

TEST(MinimaSwarm, NeverKeepsACostThatIsNotFinite) {
  const MinimaCase problem(problem_of("if(x < 0, -1/0, sqrt(x - 1) + x)", {ranged("x", -2, 3)}));
  MinimaSwarm swarm = problem.swarm(16, Precision::float64);
  run_epochs(*backends::simd::make_minima_backend(problem.merit, Precision::float64), swarm, 5);
  EXPECT_NEAR(swarm.best().cost, 1, 1e-2);
}

TEST(MinimaSwarm, FollowsTheReferenceOnEveryInstructionSet) {
  for (const formula::FormulaProblem& stated : minima_problems()) {
    const MinimaCase problem(stated);
    for (const auto* kernels : backends::simd::available_kernels()) {
      for (const Precision precision : {Precision::float32, Precision::float64}) {
        SCOPED_TRACE(stated.formula.text + " on " + kernels->name +
                     (precision == Precision::float32 ? " in float32" : ""));
        expect_like_reference(
            *backends::simd::make_minima_backend(problem.merit, precision, *kernels), problem,
            precision);
      }
    }
  }
}

TEST(MinimaSwarm, GoesOnAlikeFromItsBytesAndWithOtherThreadsHelping) {
  const MinimaCase problem(packing_problem(5));
  const auto backend = backends::simd::make_minima_backend(problem.merit, Precision::float64);
  MinimaSwarm swarm = problem.swarm(50, Precision::float64);
  run_epochs(*backend, swarm, 2);
  MinimaSwarm copy;
  from_bytes(to_bytes(swarm), copy);
  run_epochs(*backend, swarm, 2);
  run_tasks(1, 3, [&](std::size_t /*task*/) { run_epochs(*backend, copy, 2); });
  EXPECT_EQ(to_bytes(copy), to_bytes(swarm));
}

TEST(MinimaSwarm, SearchesInFloat32OnlyWhereThatResolvesTheProblem) {
  const auto suits = [](const std::string& text, double lower,
                        const std::vector<std::string>& constraints = {}) {
    return MinimaCase(problem_of(text, {ranged("x", lower, lower + 1)}, constraints))
        .merit.suits_float32;
  };
  EXPECT_TRUE(suits("sin(9*x)", 0));
  EXPECT_FALSE(suits("sin(9*x)", 1e6));
  EXPECT_FALSE(suits("sin(9*x) + 1e6", 0));
  EXPECT_FALSE(suits("sin(9*x)*1e30", 0));
  EXPECT_FALSE(suits("sin(9*x)", 0, {"x <= 0.5"}));
}

}  // namespace
}  // namespace swarmfit::test
