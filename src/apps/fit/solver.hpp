#pragma once

#include <memory>

#include "apps/fit/analysis/listener.hpp"
#include "apps/fit/curves.hpp"
#include "apps/fit/options.hpp"
#include "search/solver.hpp"

namespace swarmfit::fit {

// Reads the source, and fills in `options.y`. Throws InputError.
std::unique_ptr<search::Solver> make_fit_solver(CurveSource& source, FitOptions& options,
                                                const Settings& settings,
                                                CurveListener listener = {});

}  // namespace swarmfit::fit
