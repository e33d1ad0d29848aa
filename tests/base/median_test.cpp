#include "base/median.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace swarmfit::test {
namespace {

TEST(Median, IsTheMiddleOfTheSortedValuesWithAnyTies) {
  std::mt19937 draws(1);
  for (std::size_t size = 1; size < 150; ++size) {
    for (const unsigned distinct : {1, 2, 7, 100'000}) {
      std::vector<double> values(size);
      for (double& value : values) value = static_cast<double>(draws() % distinct);
      std::vector<double> sorted = values;
      std::ranges::sort(sorted);
      EXPECT_EQ(median_in_place(values), sorted[size / 2]);
      EXPECT_TRUE(std::ranges::is_permutation(values, sorted));
    }
  }
}

}  // namespace
}  // namespace swarmfit::test
