#pragma once

#include <memory>

#include "formula/problem.hpp"
#include "apps/minimize/landscape.hpp"
#include "search/solver.hpp"

namespace swarmfit {

// Both throw InputError.
std::unique_ptr<Landscape> make_formula_landscape(const FormulaProblem& problem,
                                                  Precision precision);
std::unique_ptr<Solver> make_formula_solver(const FormulaProblem& problem,
                                            const Settings& settings);

}  // namespace swarmfit
