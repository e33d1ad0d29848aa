// The methods by themselves, with no driver: the test is the loop that asks and tells.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "base/bytes.hpp"
#include "base/work_sharing.hpp"
#include "methods/cmaes.hpp"
#include "methods/coordinate_search.hpp"
#include "methods/lbfgs.hpp"

namespace swarmfit::test {
namespace {

using Point = std::vector<double>;
using PointCost = std::function<double(std::span<const double>)>;

// A valley along no axis, a thousand times as long as it is wide. Its bottom is at (1, 1, ...).
double narrow_valley(std::span<const double> x) {
  double sum = 0;
  double along = 0;
  for (const double coordinate : x) along += (coordinate - 1) / static_cast<double>(x.size());
  for (const double coordinate : x) sum += 1e6 * square(coordinate - 1 - along);
  return sum + square(along);
}

double separate_ripples(std::span<const double> x) {
  double sum = 0;
  for (const double coordinate : x) {
    sum += square(coordinate - 1) + 10 - 10 * std::cos(2 * std::numbers::pi * (coordinate - 1));
  }
  return sum;
}

MethodStart start_in_cube(int dimensions, int population) {
  return {std::vector<Range>(dimensions, {-4, 6}), Point(dimensions, -3), {7, 0}, population};
}

// Returns the lowest cost in each batch.
template <GlobalMethod Method>
std::vector<double> run_batches(Method& method, int dimensions, const PointCost& cost, int most) {
  std::vector<double> lowest;
  while (std::ssize(lowest) < most && !method.is_done(0)) {
    std::vector<double> costs(method.batch_size());
    const std::span<const double> points = method.ask();
    EXPECT_EQ(points.size(), costs.size() * dimensions);
    EXPECT_TRUE(std::ranges::all_of(points, [](double x) { return x >= -4 && x <= 6; }));
    for (std::size_t i = 0; i < costs.size(); ++i) {
      costs[i] = cost(points.subspan(i * dimensions, dimensions));
    }
    method.tell(costs);
    lowest.push_back(std::ranges::min(costs));
  }
  return lowest;
}

template <class Method>
class EachMethod : public testing::Test {};
using GlobalMethods = testing::Types<Cmaes, CoordinateSearch>;
TYPED_TEST_SUITE(EachMethod, GlobalMethods);

TYPED_TEST(EachMethod, GoesOnAlikeFromACopyAndFromItsBytes) {
  TypeParam method(start_in_cube(6, 12));
  run_batches(method, 6, separate_ripples, 13);
  TypeParam copy = method;
  TypeParam loaded;
  from_bytes(to_bytes(method), loaded);
  const std::vector<double> rest = run_batches(method, 6, separate_ripples, 30);
  ASSERT_EQ(rest.size(), 30);
  EXPECT_EQ(run_batches(copy, 6, separate_ripples, 30), rest);
  EXPECT_EQ(run_batches(loaded, 6, separate_ripples, 30), rest);
}

TYPED_TEST(EachMethod, EndsWhereNoCostIsFinite) {
  TypeParam method(start_in_cube(3, 8));
  run_batches(method, 3, [](std::span<const double>) { return infinity<double>(); }, 1000);
  EXPECT_TRUE(method.is_done(0));
}

TEST(Cmaes, LearnsANarrowValley) {
  Cmaes method(start_in_cube(8, Cmaes::default_population(8)));
  EXPECT_LT(std::ranges::min(run_batches(method, 8, narrow_valley, 600)), 1e-12);
}

TEST(Cmaes, LearnsTheScalesOfManyDimensions) {
  const int n = Covariance::kMostFullDimensions + 1;
  const auto ellipsoid = [](std::span<const double> x) {
    double sum = 0;
    for (std::size_t d = 0; d < x.size(); ++d) sum += std::pow(1.1, d) * square(x[d] - 1);
    return sum;
  };
  Cmaes method(start_in_cube(n, Cmaes::default_population(n)));
  EXPECT_LT(std::ranges::min(run_batches(method, n, ellipsoid, 1500)), 1e-8);
}

TEST(Cmaes, GivesTheSameBitsWhenOtherThreadsHelp) {
  std::vector<std::string> ends;
  for (const int threads : {1, 3}) {
    Cmaes method(start_in_cube(40, 200));
    run_tasks(1, threads, [&](std::size_t) { run_batches(method, 40, narrow_valley, 10); });
    ends.push_back(to_bytes(method));
  }
  EXPECT_TRUE(ends[0] == ends[1]);
}

TEST(Covariance, TakesAStepAlongItToUnitLengthAndBack) {
  for (const int n : {3, Covariance::kMostFullDimensions + 1}) {
    Point step(n);
    step[0] = step[2] = 2;
    Covariance covariance(n);
    Point sum(covariance.entries());
    covariance.add_outer(1, step, sum);
    covariance.update(1e-12, sum);
    ASSERT_TRUE(covariance.factorize());
    Point z(n);
    Point back(n);
    covariance.solve(step, z);
    covariance.multiply(z, back);
    // A diagonal one sees a unit step along each of two coordinates.
    EXPECT_NEAR(square(z[0]) + square(z[2]), covariance.is_full() ? 1 : 2, 1e-6);
    EXPECT_THAT(back, testing::Pointwise(testing::DoubleNear(1e-12), step));
  }
}

TEST(CoordinateSearch, CrossesRipplesInOneSweepOfTheStatedSize) {
  const MethodSize size = CoordinateSearch::size({10, 0, 1e9, {}});
  CoordinateSearch method(start_in_cube(10, size.population));
  const std::vector<double> lowest = run_batches(method, 10, separate_ripples, 1000);
  EXPECT_EQ((lowest.size() - 1) * size.population, size.likely_evaluations);
  EXPECT_EQ(lowest.front(), 160);
  EXPECT_LT(std::ranges::min(lowest), 4);
}

// Takes up to `steps` costs of Rosenbrock's function, each with its gradient if that is wanted.
void descend_rosenbrock(Lbfgs& method, int steps) {
  for (; steps > 0 && method.need() == Lbfgs::Need::cost; --steps) {
    const double a = method.ask()[0];
    const double b = method.ask()[1];
    method.tell_cost(square(1 - a) + 100 * square(b - a * a));
    if (method.need() != Lbfgs::Need::gradient) continue;
    method.tell_gradient({2 * (a - 1) - 400 * a * (b - a * a), 200 * (b - a * a)});
  }
}

TEST(Lbfgs, FollowsACurvedValleyAndGoesOnAlikeFromItsBytes) {
  Lbfgs method({{-5, 5}, {-5, 5}}, {10, 10}, {-1.2, 1}, 1000);
  descend_rosenbrock(method, 9);
  Lbfgs loaded;
  from_bytes(to_bytes(method), loaded);
  descend_rosenbrock(method, 1000);
  descend_rosenbrock(loaded, 1000);
  EXPECT_THAT(method.x(), testing::Each(testing::DoubleNear(1, 1e-9)));
  EXPECT_LT(method.evaluations(), 100);
  EXPECT_EQ(loaded.x(), method.x());
}

TEST(Lbfgs, StopsAtABoundAndAtItsLimit) {
  Lbfgs bounded({{-5, 0.5}, {-5, 5}}, {10, 10}, {-1.2, 1}, 1000);
  descend_rosenbrock(bounded, 1000);
  EXPECT_EQ(bounded.x()[0], 0.5);
  EXPECT_NEAR(bounded.x()[1], 0.25, 1e-7);
  Lbfgs limited({{-5, 5}, {-5, 5}}, {10, 10}, {-1.2, 1}, 7);
  descend_rosenbrock(limited, 1000);
  EXPECT_EQ(limited.evaluations(), 7);
}

}  // namespace
}  // namespace swarmfit::test
