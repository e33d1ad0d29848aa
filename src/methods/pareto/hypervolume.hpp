// The hypervolume of a set of points is the volume that they dominate, up to a reference point
// (Zitzler and Thiele, 1998). Every objective is minimized.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace swarmfit::pareto {

inline constexpr std::size_t kMostObjectives = 10;
inline constexpr std::size_t kMostExactObjectives = 6;

// Only the first so many of its numbers count as there are objectives.
using Vector = std::array<double, kMostObjectives>;

// The volume of the box from `point` to `corner` that none of the others dominates. It is exact for
// up to six objectives. Beyond that it is an estimate, since the exact work grows exponentially.
double exclusive_volume(const Vector& point, const Vector& corner, std::span<const Vector> others,
                        std::size_t objectives);

// How fast that volume grows as the point improves in one objective.
double exclusive_face(Vector point, Vector corner, std::span<const Vector> others,
                      std::size_t objectives, std::size_t along);

}  // namespace swarmfit::pareto
