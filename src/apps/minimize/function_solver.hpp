#pragma once

#include <memory>

#include "apps/minimize/landscape.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

// A built-in test function on its usual range. Both throw InputError.
std::unique_ptr<Landscape> make_function_landscape(ObjectiveKind function, int dimensions,
                                                   bool maximize);
std::unique_ptr<search::Solver> make_function_solver(ObjectiveKind function, int dimensions,
                                                     bool maximize, const Settings& settings);

}  // namespace swarmfit::minimization
