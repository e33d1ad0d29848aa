// Minimizing a function that the caller computes.
#pragma once

#include <memory>

#include "apps/minimize/schedule.hpp"
#include "problem/black_box.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

// The function is called from the solving thread only, once for each evaluation in the result, and
// what it throws is passed on. The search is in float64. Throws InputError.
std::unique_ptr<search::Solver> make_outside_solver(const BlackBox& problem, Settings settings,
                                                    const StrategyParts& parts = {});

}  // namespace swarmfit::minimization
