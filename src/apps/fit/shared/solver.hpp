// The search for parameters that all curves share.
//
// A search starts the shared ones where a swarm on one curve alone leaves them, or at random.
// Swarms then place the local ones of a sample of the curves, and a joint descent follows. Once
// enough searches agree, their best few go on with all curves.
#pragma once

#include <memory>

#include "apps/fit/curve_solver.hpp"

namespace swarmfit::fit {

// It solves the whole job at once, and then only describes the chunks. That work is not saved: a
// resumed run repeats it, with the same result.
std::unique_ptr<CurveSolver> solve_shared(const Setup& setup, const runtime::Context& context);

}  // namespace swarmfit::fit
