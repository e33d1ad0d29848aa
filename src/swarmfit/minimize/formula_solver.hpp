#pragma once

#include <memory>

#include "swarmfit/formula/problem.hpp"
#include "swarmfit/minimize/landscape.hpp"
#include "swarmfit/solve/solver.hpp"

namespace swarmfit {

// Both throw InputError.
std::unique_ptr<Landscape> make_formula_landscape(const FormulaProblem& problem,
                                                  Precision precision);
std::unique_ptr<Solver> make_formula_solver(const FormulaProblem& problem,
                                            const Settings& settings);

}  // namespace swarmfit
