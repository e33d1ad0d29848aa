// Nodes around the best point of a problem with integers. A change of one integer breaks any
// equality that it is in, so most of these change several.
//
//   step     moves one by a rung
//   shift    moves one up and another down, which keeps their sum
//   swap     exchanges the rungs of two
//   release  gives a few their ranges back, and branching finds the values that fit together
#pragma once

#include <span>

#include "methods/branching.hpp"
#include "methods/draws.hpp"

namespace swarmfit::inline methods {

// The point with every ladder fixed at its nearest rung.
Branching::Node leaf_at(std::span<const Ladder> ladders, std::vector<double> point);

Branching::Node node_near(std::span<const Ladder> ladders, std::vector<double> point, Draws draws);

}  // namespace swarmfit::inline methods
