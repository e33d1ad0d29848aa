// Tables of problems on every device, against known answers and single minima.
#include <gmock/gmock.h>

#include <cmath>
#include <complex>

#include "apps/minimize/each/lowest_cost.hpp"
#include "tests/support/rows.hpp"

namespace swarmfit::test {
namespace {

SWARMFIT_ON_EACH_DEVICE(TableOfProblems);

TEST_P(TableOfProblems, ReachesAnArmsTargetsHoweverThatIsStated) {
  constexpr int kRows = 150;
  RowColumns columns;
  for (int row = 0; row < kRows; ++row) {
    const auto target = std::polar(0.5 + 3.0 * row / kRows, 2.4 * row);
    columns["x"].push_back(target.real());
    columns["y"].push_back(target.imag());
  }
  const std::string arm =
      "h = [sum(q[j] for j in range(i + 1)) for i in range(4)]\n"
      "dx = sum(cos(h)) - x\ndy = sum(sin(h)) - y\n";
  const formula::Parameter q = vector_of("q", -2.5, 2.5, 4);
  for (const auto& problem :
       {problem_of(arm + "dx^2 + dy^2", {q}), problem_of(arm + "hypot(dx, dy)", {q}),
        problem_of(arm + "0", {q}, {"dx == 0", "dy == 0"})}) {
    const Solved solved = solve_rows(problem, columns, settings);
    for (int row = 0; row < kRows; ++row) {
      std::complex<double> gap(columns["x"][row], columns["y"][row]);
      double heading = 0;
      for (const char* joint : {"q[0]", "q[1]", "q[2]", "q[3]"}) {
        gap -= std::polar(1.0, heading += solved.number(joint, row));
      }
      ASSERT_LT(std::abs(gap), 1e-7) << problem.formula.text << ", row " << row;
      ASSERT_EQ(solved.text("id", row), std::to_string(row));
    }
  }
}

TEST_P(TableOfProblems, FindsTheLowestOfSeveralMinima) {
  constexpr int kRows = 130;
  const RowColumns columns{{"a", spread_over(-2, 2, kRows)}, {"b", spread_over(-2, 2, kRows, 1)}};
  const Solved solved = solve_rows(
      problem_of("d = x - [a, b]\nsum(d^2 - 10*cos(2*pi*d))", {vector_of("x", -4, 4, 2)}), columns,
      settings);
  for (int row = 0; row < kRows; ++row) {
    ASSERT_NEAR(solved.number("cost", row), -20, 1e-10) << row;
    ASSERT_NEAR(solved.number("x[1]", row), columns.at("b")[row], 1e-6);
  }
}

TEST_P(TableOfProblems, AgreesWithSingleMaximaUnderConstraintsAndWithIntegers) {
  formula::Parameter n = ranged("n", 0, 20);
  n.integer = true;
  formula::FormulaProblem problem =
      problem_of("a*dot([1, 2, 3], w) - sum(w^2) - (n - 7*a)^2/50", {vector_of("w", 0, 1, 3), n},
                 {"sum(w) == 1", "w <= cap"});
  problem.maximize = true;
  const RowColumns columns{{"a", {0.1, 0.6, 2, 1}}, {"cap", {0.9, 0.5, 0.45, 0.2}}};
  const Solved solved = solve_rows(problem, columns, settings);
  for (int row = 0; row < 3; ++row) {
    problem.data = {{"a", "", {}, {columns.at("a")[row]}},
                    {"cap", "", {}, {columns.at("cap")[row]}}};
    const Solved single = solve_formula(problem, {});
    for (const char* name : {"cost", "n", "w[0]", "w[2]"}) {
      EXPECT_NEAR(solved.number(name, row), single.number(name), 1e-5) << name << ", row " << row;
    }
  }
  EXPECT_EQ(solved.text("status", 3), "infeasible");
}

TEST_P(TableOfProblems, GivesEachRowItsOwnStatus) {
  formula::FormulaProblem problem = problem_of("(x - to[k])^2 + sqrt(a)", {ranged("x", 0, 1)});
  problem.data = {{"to", "", {2}, {0.25, 3}}};
  const Solved solved = solve_rows(
      problem, {{"a", {4, 4, -1, std::nan(""), 4, 4}}, {"k", {0, 1, 0, 0, 2, 0.5}}}, settings);
  EXPECT_THAT(solved.texts.at("status"), testing::ElementsAre("ok", "at_bound", "not_finite",
                                                              "bad_row", "bad_row", "bad_row"));
  EXPECT_NEAR(solved.number("x", 0), 0.25, 1e-7);
  EXPECT_EQ(solved.number("cost", 1), 6);
  EXPECT_TRUE(std::isnan(solved.number("x", 3)));
  EXPECT_EQ(solved.outcome.unsolved, 4);
}

TEST_P(TableOfProblems, StartsAtTheGuessAndKeepsToItsLimits) {
  formula::Parameter x = ranged("x", -50, 50);
  const formula::FormulaProblem problem = problem_of("a*x^2/1000 - cos(2*pi*x)", {x});
  x.start = {20.001};
  const formula::FormulaProblem needle = problem_of("-exp(-1e4*a*(x - 20)^2)", {x});
  const RowColumns columns{{"a", {1, 2, 3}}};
  Settings limited = settings;
  limited.swarm.restarts = 0;
  EXPECT_THAT(solve_rows(needle, columns, limited).numbers.at("x"),
              testing::Each(testing::DoubleNear(20, 1e-6)));

  limited = settings;
  limited.stop.evaluations = 77;
  const Solved spent = solve_rows(problem, columns, limited);
  EXPECT_THAT(spent.numbers.at("evaluations"), testing::Each(77));
  EXPECT_THAT(spent.texts.at("stop"), testing::Each("evaluations"));

  limited = settings;
  limited.stop.target = -0.9;
  const Solved reached = solve_rows(problem, columns, limited);
  EXPECT_THAT(reached.numbers.at("cost"), testing::Each(testing::Le(-0.9)));
  EXPECT_THAT(reached.texts.at("stop"), testing::Each("target"));
}

TEST(TableOfProblemsOnThreads, GivesTheSameBits) {
  const RowColumns columns{{"a", spread_over(-1, 1, 700)}, {"b", spread_over(-1, 1, 700, 1)}};
  Settings settings;
  settings.device.kind = DeviceKind::cpu;
  settings.threads = 1;
  const Solved alone = solve_rows(row_problems()[0], columns, settings);
  settings.threads = 3;
  EXPECT_EQ(solve_rows(row_problems()[0], columns, settings).numbers, alone.numbers);
}

TEST(LowestCost, IsKnownOnlyWhereTheFormProvesIt) {
  const auto lowest = [](const std::string& text) {
    formula::Graph graph;
    formula::Scope scope(graph);
    scope.define("x", {graph.load(Op::coordinate, 0, 3), formula::Shape::vector(3)});
    scope.define({{"w", "", {3}, {1, 0, 2}}, {"v", "", {3}, {1, -1, 2}}});
    return each::lowest_cost(scope.number({text, ""}));
  };
  EXPECT_EQ(lowest("2 + 3"), 5);
  for (const char* text :
       {"sum(w*x^2)", "norm(x) + abs(x[0])/2", "max(x[0], 0)", "-(-x[0]^2 - x[1]^4)"}) {
    EXPECT_EQ(lowest(text), 0) << text;
  }
  for (const char* text :
       {"sum(v*x^2)", "x[0]^2 - x[1]^2", "x[0]^3", "x[0]*x[1]", "min(x[0], 1)"}) {
    EXPECT_EQ(lowest(text), -infinity<double>()) << text;
  }
}

}  // namespace
}  // namespace swarmfit::test
