// The points that a user gets of a front.
#pragma once

#include <vector>

#include "methods/pareto/front_swarm.hpp"

namespace swarmfit::pareto {

// Sorted by the first objective, and then by the next. It has no two points that differ only by
// rounding, or by what a `tolerance` on constraints allows. If no point is feasible it has the
// nearest one, and it is empty if none was finite.
//
// The `others` are trials that the swarm may have dropped. None of them dominates a chosen point.
std::vector<Trial> chosen_points(FrontSwarm swarm, double tolerance,
                                 std::span<const Trial> others = {});

// The index of the best compromise among such points, of which there is at least one.
std::size_t knee_of(std::span<const Trial> points);

}  // namespace swarmfit::pareto
