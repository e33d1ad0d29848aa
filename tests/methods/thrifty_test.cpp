// The parts of the methods for black boxes, each by itself.
#include <gtest/gtest.h>

#include <cmath>

#include "methods/draws.hpp"
#include "methods/thrifty/noise_probe.hpp"
#include "methods/thrifty/quadratic_program.hpp"
#include "methods/thrifty/surrogate.hpp"

namespace swarmfit::test {
namespace {

MatrixXd normal_matrix(Index rows, Index columns, Draws& draws) {
  MatrixXd matrix(rows, columns);
  draws.fill_normal({matrix.data(), static_cast<std::size_t>(matrix.size())});
  return matrix;
}

TEST(QuadraticProgram, MeetsTheConditionsOfOptimality) {
  for (Uint32 seed = 0; seed < 200; ++seed) {
    Draws draws({seed, 0}, 0, 0);
    const Index n = 1 + seed % 7;
    const MatrixXd root = normal_matrix(n, n, draws);
    const MatrixXd b = root.lazyProduct(root.transpose()) + 0.01 * MatrixXd::Identity(n, n);
    const VectorXd g = normal_matrix(n, 1, draws);
    MatrixXd a = normal_matrix(n, 2 + seed % 5, draws);
    VectorXd c = -normal_matrix(a.cols(), 1, draws).cwiseAbs();
    // The first two are an equality.
    a.col(1) = -a.col(0);
    c.head(2).setZero();
    const VectorXd upper = VectorXd::Constant(n, 0.5);
    const VectorXd lower = -upper;
    const auto [d, multipliers] = methods::solve({b.llt(), g, a, c, lower, upper}).value();

    const VectorXd values = c + a.transpose() * d;
    EXPECT_LE(values.maxCoeff(), 1e-9);
    EXPECT_GE(multipliers.minCoeff(), 0);
    EXPECT_NEAR(multipliers.dot(values), 0, 1e-8);
    const VectorXd slope = g + b * d + a * multipliers;
    EXPECT_LT(((d - slope).cwiseMax(lower).cwiseMin(upper) - d).norm(), 1e-7) << seed;
  }
}

TEST(QuadraticProgram, KnowsAContradiction) {
  const VectorXd one = VectorXd::Ones(1);
  const MatrixXd identity = MatrixXd::Ones(1, 1);
  EXPECT_FALSE(methods::solve({identity.llt(), one, identity, 2 * one, -one, one}));
}

TEST(Surrogate, FindsTheBottomOfAQuadratic) {
  Draws draws({1, 0}, 0, 0);
  const MatrixXd inputs = normal_matrix(2, 20, draws);
  MatrixXd responses(2, 20);
  for (Index k = 0; k < inputs.cols(); ++k) {
    const double x = inputs(0, k) - 1;
    const double y = inputs(1, k) + 2;
    responses.col(k) << 1e6 + x * x + x * y + 3 * y * y, x - y;
  }
  const Surrogate model(inputs, 2, responses);
  const VectorXd bottom = model.minimum().value();
  EXPECT_NEAR(bottom[0], 1, 1e-6);
  EXPECT_NEAR(bottom[1], -2, 1e-6);
  EXPECT_NEAR(model.predict(bottom)[1], 0, 1e-6);
  EXPECT_FALSE(Surrogate(inputs, 2, -responses).minimum());
}

TEST(NoiseProbe, TellsTheRoundingOfACost) {
  const auto noise_of = [](double unit) {
    const auto trial_at = [unit](const Point& x) {
      const double cost = 1 + std::sin(x[0]) + x[1];
      return Trial{Solution::unconstrained(x, unit * std::round(cost / unit)), {}};
    };
    NoiseProbe probe(Box(2, {{0, 1}}), trial_at({0.3, 0.2}));
    while (!probe.is_done()) probe.tell(std::array{trial_at(probe.ask()[0])});
    return probe.noise();
  };
  EXPECT_LT(noise_of(1e-18).of_cost, 1e-15);
  for (const double unit : {1e-7, 1e-6, 1e-5, 1e-4}) {
    EXPECT_NEAR(std::log10(noise_of(unit).of_cost / unit), 0, 1.5) << unit;
  }
  EXPECT_TRUE(noise_of(1).is_flat);
}

TEST(Dimension, CutsWholeNumbersIntoCells) {
  const Dimension sizes{{std::log(0.5), std::log(1000.5)}, Dimension::Kind::log_ordered};
  EXPECT_EQ(sizes.cells(), 1000);
  for (const double whole : {1, 2, 77, 1000}) {
    EXPECT_NEAR(std::exp(sizes.snapped(std::log(whole + 0.4))), whole, 1e-9);
  }
}

}  // namespace
}  // namespace swarmfit::test
