#include "ode/steps.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "formula/program.hpp"

namespace swarmfit::ode {
namespace {

using Method = Step (*)(const Field&, Expr);

struct Errors {
  double actual;
  double estimated;
};

// Of one step of coupled, nonlinear equations that depend on the time. They are solved by the sine
// and the cosine, to which `pull` draws them.
Errors errors_of(Method method, double h, double pull = 1) {
  formula::Graph graph;
  const Expr t = graph.load(Op::coordinate, 0);
  const Expr x = graph.load(Op::coordinate, 1);
  const Expr v = graph.load(Op::coordinate, 2);
  const Expr radius = x * x + v * v;
  const Field field(
      t, {x, v},
      {v * radius - (x - apply(Op::sin, t)) * pull, -x - (v - apply(Op::cos, t)) * pull});
  const Step step = method(field, graph.constant(h));
  const std::vector<formula::Output> outputs{{step.states[0].id, 0},
                                             {step.states[1].id, 1},
                                             {step.errors[0].id, 2},
                                             {step.errors[1].id, 3}};
  const std::array start{1.0, std::sin(1.0), std::cos(1.0)};
  std::array<double, 4> out{};
  formula::interpret<double>(formula::Program(graph, outputs), {start.data(), nullptr, nullptr},
                             out.data());
  return {std::hypot(out[0] - std::sin(1 + h), out[1] - std::cos(1 + h)),
          std::hypot(out[2], out[3])};
}

// One step of a method of order p has an error of order p + 1.
void expect_order(Method method, int order) {
  const Errors longer = errors_of(method, 0.02);
  const Errors shorter = errors_of(method, 0.01);
  EXPECT_NEAR(std::log2(longer.actual / shorter.actual), order + 1, 0.2);
  EXPECT_NEAR(std::log2(longer.estimated / shorter.estimated), order, 0.2);
}

TEST(Steps, DormandPrinceHasOrderFive) { expect_order(dormand_prince, 5); }

TEST(Steps, RodasHasOrderFour) { expect_order(rodas4, 4); }

TEST(Steps, OnlyRodasIsStableWhenStiff) {
  EXPECT_LT(errors_of(rodas4, 0.1, 1e9).actual, 1e-8);
  EXPECT_GT(errors_of(dormand_prince, 0.1, 1e3).actual, 1);
}

}  // namespace
}  // namespace swarmfit::ode
