#include "apps/fit/rover.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace swarmfit::test {
namespace {

TEST(Rover, KeepsItsOriginForARoundAndStartsAnewWhenItStopsGaining) {
  constexpr double kNoise = 0.1;
  std::array<double, fit::Rover<double>::size(1)> numbers{};
  const fit::Rover<double> rover(numbers);
  const auto offer = [&](double cost, double x, int searches) {
    rover.offer(std::array{cost, 0.0, 0.0, x}, searches, kNoise);
  };
  rover.begin_round(0, true);
  offer(5, 1, 10);
  offer(7, 2, 11);
  EXPECT_EQ(rover.cost(), infinity<double>());

  rover.begin_round(32, false);
  EXPECT_EQ(rover.cost(), 5);
  offer(4.99, 3, 100);
  EXPECT_THAT(std::vector(rover.origin().begin(), rover.origin().end()), testing::ElementsAre(1));

  rover.begin_round(128, false);
  EXPECT_EQ(rover.origin()[0], 3);
  rover.begin_round(224, false);
  EXPECT_EQ(rover.cost(), infinity<double>());
}

}  // namespace
}  // namespace swarmfit::test
