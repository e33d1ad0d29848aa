// The solver for formulas with several objectives.
#pragma once

#include <memory>

#include "formula/problem.hpp"
#include "report/run_report.hpp"
#include "search/solver.hpp"

namespace swarmfit::front {

// The report may be null. Throws InputError.
std::unique_ptr<search::Solver> make_solver(const formula::FormulaProblem& stated,
                                            const Settings& settings, report::RunReport* report);

}  // namespace swarmfit::front
