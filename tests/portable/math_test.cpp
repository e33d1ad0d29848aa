#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "apps/minimize/test_function.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "backends/reference/team.hpp"
#include "portable/methods/topology.hpp"
#include "portable/models/pose_polish.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

using enum ObjectiveKind;

TEST(Philox, GivesThePublishedBlockForZeros) {
  const auto block = draw({0, 0}, Uint32{0}, 0, 0);
  EXPECT_EQ(std::tuple(block[0], block[1], block[2], block[3]),
            std::tuple(0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U));
}

TEST(Motion, FollowsTheTextbookRule) {
  const Motion<double> motion{0.9, -0.5 / 3000, 0.4, 1500, 2, 1};
  EXPECT_DOUBLE_EQ(motion.inertia(1500), 0.65);
  EXPECT_DOUBLE_EQ(motion.inertia(1501), 0.4);

  // The weights are a half and a quarter: v = 0.5 * 1 + 2 * 0.5 * (3 - 2) + 1 * 0.25 * (6 - 2).
  const auto step = [&](Boundary boundary, Interval<double> interval) {
    const auto next = move<double>(motion, 0.5, boundary, interval, {2, 1}, 3, 6, 0x80004000U);
    return std::pair(next.position, next.velocity);
  };
  EXPECT_EQ(step(Boundary::clamp, {0, 10, 10}), std::pair(4.5, 2.5));
  EXPECT_EQ(step(Boundary::clamp, {0, 10, 1}), std::pair(3.0, 1.0));
  EXPECT_EQ(step(Boundary::clamp, {0, 4, 10}), std::pair(4.0, 2.5));
  EXPECT_EQ(step(Boundary::reflect, {0, 4, 10}), std::pair(3.5, -2.5));
  EXPECT_EQ(step(Boundary::reflect, {2, 2, 0}), std::pair(2.0, 0.0));
}

TEST(Ranking, NanNeverWinsAndTiesGoToTheLowestIndex) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_FALSE(improves(kNan, infinity<double>()));
  EXPECT_EQ(better<double>({5, 7}, {kNan, 0}).particle, 7);
  EXPECT_EQ(better<double>({5, 7}, {5, 3}).particle, 3);
  const std::array costs{1.0, 3.0, 2.0, 1.0};
  EXPECT_EQ(Neighbourhood({Topology::ring, 4, {}, 1}, 3).guide(costs.data(), 0), 0);
  EXPECT_EQ(Neighbourhood({Topology::ring, 4, {}, 1}, 2).guide(costs.data(), 0), 3);
}

TEST(Rules, SinglePrecisionBoundsStayInside) {
  Plan plan;
  plan.problem.form.dimensions = 1;
  plan.problem.axes = {{{0.7, 1.1}}};
  const Interval<float> interval = Rules<float>(plan).intervals.front();
  EXPECT_GE(interval.lower, 0.7);
  EXPECT_LE(interval.upper, 1.1);
}

TEST(TestFunctions, HaveTheirTextbookValues) {
  const std::array x{0.3, -1.7};
  const double squares = x[0] * x[0] + x[1] * x[1];
  const double cosines = std::cos(2 * kPi * x[0]) + std::cos(2 * kPi * x[1]);
  const auto value = [&](ObjectiveKind kind) {
    return minimization::make_test_function(kind, 2, false)->evaluate(x, {});
  };
  EXPECT_NEAR(value(sphere), squares, 1e-12);
  EXPECT_NEAR(value(rastrigin), 20 + squares - 10 * cosines, 1e-12);
  EXPECT_NEAR(value(rosenbrock), 100 * square(x[1] - x[0] * x[0]) + square(1 - x[0]), 1e-12);
  EXPECT_NEAR(
      value(ackley),
      20 + std::numbers::e - 20 * std::exp(-0.2 * std::sqrt(squares / 2)) - std::exp(cosines / 2),
      1e-12);
  EXPECT_NEAR(value(griewank),
              1 + squares / 4000 - std::cos(x[0]) * std::cos(x[1] / std::numbers::sqrt2), 1e-12);
}

TEST(Derivatives, OfTestFunctionsMatchFiniteDifferences) {
  std::mt19937 random(1);
  for (const ObjectiveKind kind : {sphere, rastrigin, rosenbrock, ackley, griewank}) {
    const auto function = minimization::make_test_function(kind, 7, true);
    std::vector<double> x(7);
    std::vector<double> gradient(7);
    for (double& value : x) value = std::uniform_real_distribution(-2.0, 2.0)(random);
    function->differentiate(x, std::array{1.0}, gradient);
    for (std::size_t d = 0; d < x.size(); ++d) {
      const auto at = [&](double shift) {
        std::vector<double> moved = x;
        moved[d] += shift;
        return function->evaluate(moved, {});
      };
      EXPECT_NEAR(gradient[d], (at(1e-6) - at(-1e-6)) / 2e-6, 1e-5);
    }
  }
}

// The last line of the normal equations is half the cost's gradient.
TEST(Derivatives, OfThePoseMatchFiniteDifferences) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Scene scene = pose::generate_scene(face, {.shape = 1, .noise_px = 2});
  for (const Loss loss : {Loss::cauchy, Loss::huber, Loss::squares}) {
    pose::PoseOptions options = scene_camera();
    options.loss = loss;
    options.noise_px = 1;
    const pose::PoseSetup setup = pose::set_up_pose(face, options, 68, "");
    std::vector<double> row(setup.problem.form.row_size());
    pose::pack_face(setup, scene.faces, 0, row);

    backends::reference::Team team;
    std::vector<double> scratch(pose::Residuals<decltype(team)>::scratch_size(setup.problem.form));
    pose::Residuals residuals(team, setup.problem.form, setup.polish,
                              setup.problem.constants.data(), row.data(), scratch.data());
    const auto [angles, t] = scene.truth.front();
    std::vector<double> x{t.x + 3,          t.y - 2,         t.z + 9, angles.yaw + 4,
                          angles.pitch - 3, angles.roll + 5, 610};
    x.resize(residuals.size(), 0.4);
    std::vector<double> normal(square(x.size() + 1));
    std::vector<double> gradient_only(normal.size());
    residuals.cost(x.data());
    residuals.linearize(x.data(), normal.data(), /*is_whole=*/true);
    residuals.linearize(x.data(), gradient_only.data(), /*is_whole=*/false);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const auto at = [&](double shift) {
        std::vector<double> moved = x;
        moved[i] += shift;
        return residuals.cost(moved.data());
      };
      const double wanted = (at(1e-5) - at(-1e-5)) / 2e-5;
      const std::size_t place = x.size() * (x.size() + 1) + i;
      EXPECT_NEAR(2 * normal[place], wanted, 1e-5 * (1 + std::abs(wanted)));
      EXPECT_NEAR(2 * gradient_only[place], wanted, 1e-5 * (1 + std::abs(wanted)));
    }
  }
}

TEST(Geometry, FollowsTheStatedSigns) {
  const Vector3<double> nose{0, 0, -1};
  EXPECT_LT(rotate(rotation_of(10.0, 0.0, 0.0), nose).x, 0);
  EXPECT_GT(rotate(rotation_of(0.0, 10.0, 0.0), nose).y, 0);
  EXPECT_GT(rotate(rotation_of(0.0, 0.0, 10.0), Vector3<double>{1, 0, 0}).y, 0);

  const Vector3<double> p{1, 2, 3};
  const Vector3<double> whole = rotate(rotation_of(100.0, -50.0, 170.0), p);
  const Vector3<double> in_turn =
      rotate(rotation_of(100.0, 0.0, 0.0),
             rotate(rotation_of(0.0, -50.0, 0.0), rotate(rotation_of(0.0, 0.0, 170.0), p)));
  EXPECT_NEAR(dot(whole, in_turn), dot(p, p), 1e-12);
  const Angles back = angles_of(rotation_of(100.0, -50.0, 170.0));
  EXPECT_NEAR(std::hypot(back.yaw - 100, back.pitch + 50, back.roll - 170), 0, 1e-10);
}

}  // namespace
}  // namespace swarmfit::test
