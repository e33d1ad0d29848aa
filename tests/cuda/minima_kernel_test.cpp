// The kernel of the swarm of minima, and the order in which its lanes take a loop's passes.
#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <set>

#include "base/bytes.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/jit/pass_groups.hpp"
#include "cuda/minima_backend.hpp"
#include "tests/support/minima.hpp"

namespace swarmfit::test {
namespace {

TEST(PassGroups, TakeEachPassOnceAndNeverShareAnElement) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const int lanes = 2 << trial % 5;
    const int passes = 1 + static_cast<int>(random() % 3000);
    std::vector targets(1 + trial % 3, std::vector<int>(passes));
    for (std::vector<int>& elements : targets) {
      const unsigned count = 1 + random() % 200;
      for (int& element : elements) element = static_cast<int>(random() % count);
    }
    std::vector<int> order = gpu::group_passes(targets, passes, lanes);
    ASSERT_EQ(order.size() % lanes, 0);
    for (const std::vector<int>& elements : targets) {
      std::set<std::pair<std::size_t, int>> written;
      for (std::size_t k = 0; k < order.size(); ++k) {
        ASSERT_TRUE(order[k] == gpu::kIdle ||
                    written.emplace(k / lanes, elements[order[k]]).second);
      }
    }
    std::erase(order, gpu::kIdle);
    std::ranges::sort(order);
    std::vector<int> all(passes);
    std::iota(all.begin(), all.end(), 0);
    ASSERT_EQ(order, all);
  }
}

TEST(MinimaKernel, HasTheSameSourceForOtherDataAndBounds) {
  const auto source_of = [](double number) {
    formula::FormulaProblem stated = problem_of(
        "sum(w*sin(x)) + shift", {vector_of("x", -number, 2 * number, 3)}, {"sum(x) <= shift"});
    stated.data = {{"w", "", {3}, {number, 1, -number}}, {"shift", "", {}, {number}}};
    return gpu::merit_kernel(MinimaCase(stated).merit, Precision::float64).source;
  };
  EXPECT_EQ(source_of(1), source_of(7.5));
}

TEST(MinimaKernel, KeepsALoopALoopAndCompilesForTheOldestGpu) {
  const auto source_of = [](int atoms) {
    return gpu::merit_kernel(MinimaCase(cluster_problem(atoms)).merit, Precision::float32).source;
  };
  EXPECT_LT(source_of(300).size(), source_of(30).size() + 200);
  if (!gpu::compiler_obstacle().empty()) GTEST_SKIP() << gpu::compiler_obstacle();
  EXPECT_FALSE(gpu::compile(source_of(30), 75).empty());
}

TEST(MinimaKernel, FollowsTheReferenceWithAnyTeam) {
  if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  int turn = 0;
  for (const formula::FormulaProblem& stated : minima_problems()) {
    const MinimaCase problem(stated);
    for (const int lanes : {1, 4, 32}) {
      const Precision precision = ++turn % 4 == 0 ? Precision::float32 : Precision::float64;
      SCOPED_TRACE(stated.formula.text + " with lanes: " + std::to_string(lanes));
      const gpu::MeritKernel kernel = gpu::merit_kernel(problem.merit, precision, lanes);
      expect_like_reference(*gpu::make_minima_backend(problem.merit, kernel, 0), problem,
                            precision);
    }
  }
}

TEST(MinimaKernel, SpillsALargeProblemAndRepeatsItsBits) {
  if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  const MinimaCase problem(problem_of("sum(sin(x[1:]*x[:-1]))", {vector_of("x", -2, 2, 3100)}));
  const gpu::MeritKernel kernel = gpu::merit_kernel(problem.merit, Precision::float64);
  ASSERT_FALSE(kernel.shape.is_shared);
  const auto backend = gpu::make_minima_backend(problem.merit, kernel, 0);
  std::array swarms{problem.swarm(5, Precision::float64), problem.swarm(5, Precision::float64)};
  for (MinimaSwarm& swarm : swarms) {
    MinimaBatch batch = swarm.ask();
    batch.rules.evaluations = 30;
    batch.rules.longest_descent = 20;
    backend->advance(batch);
    swarm.tell();
  }
  EXPECT_EQ(to_bytes(swarms[0]), to_bytes(swarms[1]));
  EXPECT_NEAR(swarms[0].best().cost, problem.objective->solution_at(swarms[0].best().x).cost, 1e-8);
}

}  // namespace
}  // namespace swarmfit::test
