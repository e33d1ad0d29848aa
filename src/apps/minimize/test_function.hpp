// The built-in test functions, as objectives.
#pragma once

#include <memory>

#include "problem/objective.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

// A built-in test function on its usual range. Both throw InputError.
std::unique_ptr<Objective> make_test_function(ObjectiveKind function, int dimensions,
                                              bool maximize);
std::unique_ptr<search::Solver> make_function_solver(ObjectiveKind function, int dimensions,
                                                     bool maximize, const Settings& settings);

}  // namespace swarmfit::minimization
