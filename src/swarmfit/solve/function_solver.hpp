#pragma once

#include <memory>

#include "swarmfit/solve/solver.hpp"

namespace swarmfit {

// Minimizes or maximizes a built-in test function on its usual range.
std::unique_ptr<Solver> make_function_solver(ObjectiveKind function, int dimensions, bool maximize,
                                             const Settings& settings);

}  // namespace swarmfit
