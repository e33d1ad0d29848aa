// A formula with its parameters and constraints, as an objective.
#pragma once

#include <memory>

#include "formula/problem.hpp"
#include "problem/objective.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

// Both throw InputError.
std::unique_ptr<Objective> make_formula_objective(const formula::FormulaProblem& problem,
                                                  Precision precision, Device device = {});
std::unique_ptr<search::Solver> make_formula_solver(const formula::FormulaProblem& problem,
                                                    const Settings& settings);

}  // namespace swarmfit::minimization
