#pragma once

#include <memory>

#include "swarmfit/formula/problem.hpp"
#include "swarmfit/solve/solver.hpp"

namespace swarmfit {

// Throws InputError.
std::unique_ptr<Solver> make_formula_solver(const FormulaProblem& problem,
                                            const Settings& settings);

}  // namespace swarmfit
