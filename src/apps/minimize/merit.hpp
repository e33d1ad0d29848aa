// Writes a formula's merit function for the swarm of minima into its graph.
#pragma once

#include <span>

#include "formula/graph.hpp"
#include "problem/objective.hpp"

namespace swarmfit::minimization {

// The pieces are the objective's cost, and then its constraints. Throws formula::TooLarge.
MeritProblem make_merit(const Objective& objective, std::span<const formula::Expr> pieces);

// One of a fixed series of random points in the box, for measuring the sizes of things.
std::vector<double> sample_point(std::span<const Axis> axes, Uint32 number);
inline constexpr Uint32 kSamplePoints = 15;

}  // namespace swarmfit::minimization
