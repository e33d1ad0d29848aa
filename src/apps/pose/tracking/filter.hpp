// Takes the noise out of a series of measurements, without lag and only where that pays.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace swarmfit::pose::tracking {

struct Reading {
  double time;
  double value;
  double variance;  // above zero
};

// A reading's result draws on this many to either side.
inline constexpr std::size_t kFilterReach = 36;

// Times must ascend. Each result has the variance that is left, which is never more than before.
std::vector<Reading> smooth(std::span<const Reading> readings);

}  // namespace swarmfit::pose::tracking
