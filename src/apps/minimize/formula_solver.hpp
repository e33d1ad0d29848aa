#pragma once

#include <memory>

#include "apps/minimize/landscape.hpp"
#include "formula/problem.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

// Both throw InputError.
std::unique_ptr<Landscape> make_formula_landscape(const formula::FormulaProblem& problem,
                                                  Precision precision);
std::unique_ptr<search::Solver> make_formula_solver(const formula::FormulaProblem& problem,
                                                    const Settings& settings);

}  // namespace swarmfit::minimization
