// Gathers, scatters and data in the graph, below the level of a formula's text.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/simd/formulas.hpp"
#include "base/work_sharing.hpp"
#include "formula/block_interpreter.hpp"
#include "formula/derivative.hpp"
#include "tests/support/loop_programs.hpp"

namespace swarmfit::test {
namespace {

std::vector<double> outputs_at(const formula::Program& program, const std::vector<double>& x) {
  std::vector<double> out(1 + x.size());
  formula::interpret<double>(program, {x.data()}, out.data());
  return out;
}

TEST(LoopGraph, ValuesAndGradientsMatchTheLoopsWrittenOut) {
  constexpr double kStep = 1e-6;
  for (const LoopCase& loops : loop_cases(200)) {
    const std::vector<double> x = random_numbers(loops.dimensions, 3);
    const std::vector<double> out = outputs_at(loops.with_gradient(), x);
    ASSERT_NEAR(out[0], loops.value(x), 1e-12 * (1 + std::abs(out[0]))) << loops.name;
    for (std::size_t d = 0; d < x.size(); ++d) {
      const auto at = [&](double shift) {
        std::vector<double> moved = x;
        moved[d] += shift;
        return loops.value(moved);
      };
      ASSERT_NEAR(out[1 + d], (at(kStep) - at(-kStep)) / (2 * kStep),
                  1e-6 * (1 + std::abs(out[1 + d])) + 1e-8 * std::abs(out[0]))
          << loops.name << ", coordinate " << d;
    }
  }
}

TEST(LoopGraph, TheBlockInterpreterGivesTheBitsOfTheReference) {
  std::vector<LoopCase> cases = loop_cases(100);
  cases.insert(cases.end(), {pair_sum(100), matrix_times_vector(900, 7, 4)});
  for (const LoopCase& loops : cases) {
    const std::vector<double> x = random_numbers(loops.dimensions, 5);
    const formula::Program program = loops.with_gradient();
    const formula::BlockInterpreter interpreter(program);
    for (const int threads : {1, 2}) {
      std::vector<double> out(1 + x.size());
      run_tasks(1, threads, [&](std::size_t) { interpreter.run({x.data()}, out.data()); });
      ASSERT_EQ(out, outputs_at(program, x)) << loops.name;
    }
  }
}

// Each lane has its own point and its own row, and the outputs start at 1.
void expect_lanes_match(const formula::Program& program, int dimensions, const std::string& name) {
  const formula::Bytecode bytecode(program);
  for (const backends::simd::Kernels* kernels : backends::simd::available_kernels()) {
    const int lanes = kernels->float64(ObjectiveKind::formula).lanes;
    const std::vector<double> points = random_numbers(std::size_t{1} * dimensions * lanes, 6);
    const std::vector<double> rows = random_numbers(points.size(), 7);
    std::vector<double> out(points.size() + lanes, 1);
    kernels->formula_costs(bytecode.code(), {points.data(), lanes, nullptr, rows.data(), true},
                           out.data());
    for (int lane = 0; lane < lanes; ++lane) {
      const auto own = [&](const std::vector<double>& packs) {
        std::vector<double> numbers;
        for (std::size_t at = lane; at < packs.size(); at += lanes) numbers.push_back(packs[at]);
        return numbers;
      };
      std::vector<double> wanted(1 + dimensions, 1);
      formula::interpret<double>(program, {own(points).data(), nullptr, own(rows).data()},
                                 wanted.data());
      const double size = std::max(std::ranges::max(wanted), -std::ranges::min(wanted));
      ASSERT_THAT(own(out), testing::Pointwise(testing::DoubleNear(1e-11 * (1 + size)), wanted))
          << kernels->name << ": " << name;
    }
  }
}

TEST(LoopGraph, EachInstructionSetMatchesTheReference) {
  std::vector<LoopCase> cases = loop_cases(200);
  cases.push_back({"rows",
                   40,
                   [](formula::Graph& graph) {
                     const formula::Expr x =
                         graph.load(Op::coordinate, 0, 40) * graph.load(Op::row, 0, 40);
                     const formula::Expr y =
                         graph.gather(graph.load(Op::row, 0, 40), std::array{3, 9, 1});
                     return graph.reduce(Op::sum, 1 - x * graph.load(Op::row, 2), 40) *
                            graph.reduce(Op::least, y, 3);
                   },
                   {}});
  // The coordinates are computed, so the pairs gather from arrays and scatter into them.
  cases.push_back({"stored pairs",
                   4,
                   [](formula::Graph& graph) {
                     const formula::Expr x = apply(Op::exp, graph.load(Op::coordinate, 0, 4));
                     const formula::Expr d = graph.gather(x, std::array{0, 0, 1, 0, 1, 2}) -
                                             graph.gather(x, std::array{1, 2, 2, 3, 3, 3});
                     return graph.reduce(Op::sum, apply(Op::cos, d), 6);
                   },
                   {}});
  for (const LoopCase& loops : cases) {
    expect_lanes_match(loops.with_gradient(), loops.dimensions, loops.name);
  }
}

TEST(LoopGraph, APairSumAndItsGradientAreOneLeanLoop) {
  const formula::Program program = pair_sum(38).with_gradient();
  const auto count = [&](Op op) {
    return std::ranges::count(program.nodes, op, &formula::Node::op);
  };
  EXPECT_EQ(program.stages.size(), 2);
  EXPECT_EQ(program.indices.size(), 2 * 703);
  EXPECT_EQ(program.array_size, 0);
  EXPECT_EQ(count(Op::divide), 1);
  EXPECT_EQ(count(Op::or_zero), 3);
  EXPECT_EQ(program.nodes.size(), pair_sum(200).with_gradient().nodes.size());
}

TEST(LoopGraph, AnElementThatIsNotGatheredCannotSpoilTheGradient) {
  const auto build = [](formula::Graph& graph) {
    const formula::Expr x = graph.load(Op::coordinate, 0, 2);
    const formula::Expr y = x * graph.list(std::array{2.0, std::nan("")});
    return graph.reduce(Op::sum, graph.gather(y + x, std::array{0, 0, 0}), 3);
  };
  EXPECT_THAT(outputs_at(LoopCase{"", 2, build, {}}.with_gradient(), {1, 1}),
              testing::ElementsAre(9, 9, 0));
}

TEST(LoopGraph, AProgramCopiesOnlyTheDataThatItReadsAndOnlyOnce) {
  formula::Graph graph;
  graph.list(random_numbers(50, 1));
  const formula::Expr data = graph.list(std::array{1.0, 2.0, 4.0, 8.0, 16.0});
  const formula::Expr sum = graph.slice(data, 3, -1, 3) + graph.gather(data, std::array{1, 3, 2}) +
                            graph.slice(data, 2, 1, 0) + graph.datum(0.5);
  const formula::Program program(graph, std::array{formula::Output{sum.id, 0, 3}});
  EXPECT_THAT(program.table, testing::ElementsAre(2, 4, 8, 0.5));
  EXPECT_EQ(graph.known(sum), (std::vector{14.5, 16.5, 10.5}));
  EXPECT_EQ(graph.known(graph.lookup(data, graph.constant(3))), std::vector{8.0});
  EXPECT_EQ(graph.known(graph.reduce_by(Op::product, sum, {}, 2)), (std::vector{1.0, 1.0}));
  EXPECT_EQ(graph.known(sum + graph.load(Op::row, 0)), std::nullopt);
}

TEST(LoopGraph, RefusesArraysPastTheLimit) {
  formula::Graph graph;
  EXPECT_THROW(graph.reduce_by(Op::sum, graph.load(Op::coordinate, 0, 2), std::array{0, 1},
                               formula::Graph::kMostElements),
               formula::TooLarge);
}

}  // namespace
}  // namespace swarmfit::test
