// Hypervolumes, the index of neighbours, and the choice of a front's leaders, against brute force.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "methods/pareto/choice.hpp"

namespace swarmfit::pareto {
namespace {

// Points on a sphere, where none dominates another. Rounding gives ties, and some that do.
std::vector<Vector> on_sphere(std::size_t count, std::size_t objectives, double grain = 1e-9) {
  std::mt19937 draws(count + objectives);
  std::normal_distribution<double> normal;
  std::vector<Vector> points(count);
  for (Vector& point : points) {
    for (std::size_t i = 0; i < objectives; ++i) point[i] = std::abs(normal(draws));
    const double length = std::sqrt(squared_distance(point, {}, objectives));
    for (double& x : point) x = grain * std::round(x / length / grain);
  }
  return points;
}

Vector filled(double value) {
  Vector corner;
  corner.fill(value);
  return corner;
}

double by_inclusion_and_exclusion(std::span<const Vector> points, std::size_t objectives) {
  double volume = 0;
  for (unsigned subset = 0; subset < 1U << (points.size() - 1); ++subset) {
    double box = std::popcount(subset) % 2 == 0 ? 1 : -1;
    for (std::size_t i = 0; i < objectives; ++i) {
      double worst = points[0][i];
      for (std::size_t k = 1; k < points.size(); ++k) {
        if ((subset >> (k - 1) & 1U) != 0) worst = std::max(worst, points[k][i]);
      }
      box *= 1.1 - worst;
    }
    volume += box;
  }
  return volume;
}

Trial trial_at(std::vector<double> objectives) {
  return {{objectives, objectives[0], 0}, {}, objectives};
}

TEST(Hypervolume, IsExactUpToSixObjectivesAndCloseBeyond) {
  for (std::size_t objectives = 2; objectives <= kMostObjectives; ++objectives) {
    for (const double grain : {1e-9, 0.2}) {
      std::vector<Vector> points = on_sphere(11, objectives, grain);
      double errors = 0;
      double volumes = 0;
      for (std::size_t turn = 0; turn < points.size(); ++turn) {
        std::swap(points[0], points[turn]);
        const double expected = by_inclusion_and_exclusion(points, objectives);
        const auto others = std::span(points).subspan(1);
        errors += std::abs(exclusive_volume(points[0], filled(1.1), others, objectives) - expected);
        volumes += expected;
      }
      EXPECT_LT(errors / volumes, objectives <= kMostExactObjectives ? 1e-11 : 0.2) << objectives;
    }
  }
}

TEST(Hypervolume, GrowsAsItsFacesSay) {
  constexpr double kStep = 1e-7;
  const std::vector<Vector> points = on_sphere(30, 4);
  const auto others = std::span(points).subspan(1);
  for (std::size_t along = 0; along < 4; ++along) {
    Vector better = points[0];
    better[along] -= kStep;
    const double growth = exclusive_volume(better, filled(1.1), others, 4) -
                          exclusive_volume(points[0], filled(1.1), others, 4);
    EXPECT_NEAR(exclusive_face(points[0], filled(1.1), others, 4, along), growth / kStep, 1e-7);
  }
}

TEST(NeighbourIndex, FindsAllThatDecidesAVolumeAsPointsComeAndGo) {
  for (const std::size_t objectives : {2, 3, 4, 6}) {
    std::vector<Vector> points = on_sphere(300, objectives);
    NeighbourIndex index(objectives);
    index.rebuild({points.begin(), points.begin() + 200});
    for (const Vector& point : std::span(points).subspan(200)) index.add(point);
    for (int number = 0; number < 100; number += 2) {
      index.remove(number);
      points[number] = points.back();
      points.pop_back();
    }
    Surroundings around;
    for (int number = 0; number < std::ssize(points); number += 7) {
      std::vector<Vector> others = points;
      others.erase(others.begin() + number);
      index.survey(points[number], number, around);
      EXPECT_NEAR(exclusive_volume(points[number], filled(1.1), around.places, objectives),
                  exclusive_volume(points[number], filled(1.1), others, objectives), 1e-14);
      index.survey(points[number], kNobody, around);
      EXPECT_TRUE(around.is_dominated);
    }
  }
}

// On a straight front, even gaps give the largest hypervolume.
TEST(Front, KeepsItsEndsAndSpreadsTheRest) {
  Front front(2, 11);
  std::mt19937 draws(1);
  front.offer(trial_at({0, 1000}));
  front.offer(trial_at({1, 0}));
  for (int k = 0; k < 5000; ++k) {
    if (k % 20 == 0) front.rescale(filled(1), 1);
    const double x = std::uniform_real_distribution()(draws);
    EXPECT_GE(front.offer(trial_at({x, 1000 * (1 - x) + (k % 2 == 0 ? 0 : 5)})), 0);
  }
  std::vector<Trial> leaders = front.leaders();
  std::ranges::sort(leaders, {}, &Trial::objectives);
  ASSERT_EQ(leaders.size(), 11);
  for (int k = 0; k < 11; ++k) EXPECT_NEAR(leaders[k].x[0], k / 10.0, k % 10 == 0 ? 0 : 0.02);
  EXPECT_GT(front.offer(trial_at({0, 0})), 0.4);
  EXPECT_EQ(front.leaders().size(), 1);
}

TEST(Aim, IsLowestWhereItsBoxIsLargest) {
  const Aim aim{{0.2, 0.9}, {1 / 0.6, 1 / 0.1}};
  // On the line a + b = 1, the area (0.8 - a)(1 - b) is largest at a = 0.4, where a has lost.
  const auto cost = [&](double a) { return aim.cost(std::array{a, 1 - a}); };
  EXPECT_LT(cost(0.4), cost(0.2));
  EXPECT_LT(cost(0.4), cost(0.7));
  const Aim inside{{0.5, 0.9}, {1 / 0.3, 1 / 0.1}};
  const auto inner = [&](double a) { return inside.cost(std::array{a, 1 - a}); };
  EXPECT_NEAR(inner(0.4), -std::log(0.4 * 0.4 / (0.3 * 0.1)), 1e-12);
  EXPECT_NEAR(inner(0.39), inner(0.41), 1e-12);
}

TEST(Knee, BulgesMostOrElseIsMostBalanced) {
  const auto knee = [](const std::vector<std::vector<double>>& points) {
    std::vector<Trial> trials(points.size());
    std::ranges::transform(points, trials.begin(), trial_at);
    return knee_of(trials);
  };
  EXPECT_EQ(knee({{0, 1000}, {0.05, 400}, {0.3, 300}, {1, 0}}), 1);
  EXPECT_EQ(knee({{0, 1}, {0.3, 0.95}, {0.7, 0.7}, {1, 0}}), 2);
  EXPECT_EQ(knee({{3, 4}}), 0);
}

}  // namespace
}  // namespace swarmfit::pareto
