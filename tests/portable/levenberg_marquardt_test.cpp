#include "portable/methods/levenberg_marquardt.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <vector>

#include "portable/models/fit_polish.hpp"

namespace swarmfit::test {
namespace {

// Rosenbrock's function as the residuals 10 (y - x^2) and 1 - x, with all of a solver's state.
struct ValleyFit {
  using Equations = NormalEquations<fit::SmallTeam>;

  std::array<double, 2> lower{-5, -5};
  std::array<double, 2> upper{5, 5};
  std::array<double, 2> x{-1.2, 1};
  std::vector<double> scratch = std::vector<double>(Equations::scratch_size(2));
  LevenbergMarquardt<ThoroughDamping> method;

  // One evaluation. False once it has converged.
  bool step() {
    Equations equations(2, lower.data(), upper.data(), scratch.data());
    const auto propose = [&](double& damping) {
      return equations.propose(x.data(), damping, [&] { return 1e-14 * method.cost + 1e-28; });
    };
    if (method.started && !method.ask(propose)) return false;
    const auto [a, b] = method.started ? std::array{equations.trial()[0], equations.trial()[1]} : x;
    const std::array first{-20 * a, 10.0, 10 * (b - a * a)};
    const std::array second{-1.0, 0.0, 1 - a};
    if (!method.tell(square(first[2]) + square(second[2]))) return true;
    x = {a, b};
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j <= i; ++j) {
        equations.matrix()[3 * i + j] = first[i] * first[j] + second[i] * second[j];
      }
    }
    return true;
  }

  // Returns the costs on the way.
  std::vector<double> finish() {
    std::vector<double> costs;
    while (costs.size() < 200 && step()) costs.push_back(method.cost);
    return costs;
  }
};

TEST(LevenbergMarquardt, FindsTheEndOfRosenbrocksValley) {
  ValleyFit valley;
  const std::vector<double> costs = valley.finish();
  EXPECT_LT(costs.size(), 100);
  EXPECT_TRUE(std::ranges::is_sorted(costs, std::greater{}));
  EXPECT_NEAR(valley.x[0], 1, 1e-12);
  EXPECT_NEAR(valley.x[1], 1, 1e-12);
}

TEST(LevenbergMarquardt, StopsOnABoundWithTheOtherParameterAtItsBest) {
  ValleyFit valley;
  valley.upper[0] = 0.5;
  valley.finish();
  EXPECT_EQ(valley.x[0], 0.5);
  EXPECT_NEAR(valley.x[1], 0.25, 1e-8);
  EXPECT_NEAR(valley.method.cost, 0.25, 1e-12);
}

TEST(LevenbergMarquardt, ContinuesIdenticallyInACopy) {
  ValleyFit original;
  for (int i = 0; i < 7; ++i) ASSERT_TRUE(original.step());
  ValleyFit copy = original;
  const std::vector<double> costs = original.finish();
  EXPECT_GT(costs.size(), 5);
  EXPECT_EQ(copy.finish(), costs);
  EXPECT_EQ(copy.x, original.x);
}

}  // namespace
}  // namespace swarmfit::test
