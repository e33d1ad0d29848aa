// Orders the passes of a loop for a team of lanes, so that no two lanes add to the same element at
// once. The kernel then needs no atomics, and its sums have a fixed order. This is a greedy edge
// colouring, with the elements as vertices and the passes as edges.
#pragma once

#include <span>
#include <vector>

namespace swarmfit::gpu {

inline constexpr int kIdle = -1;

// Each of `targets` has the element that each pass writes. Returns a pass or kIdle for each lane,
// group after group.
std::vector<int> group_passes(std::span<const std::vector<int>> targets, int passes, int lanes);

}  // namespace swarmfit::gpu
