#pragma once

#include <memory>

#include "apps/minimize/landscape.hpp"
#include "apps/minimize/schedule.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

// For `minimize` and `maximize`, whose result is one point.
std::unique_ptr<search::Solver> make_point_solver(std::unique_ptr<Landscape> landscape,
                                                  const Settings& settings,
                                                  const StrategyParts& parts = {});

}  // namespace swarmfit::minimization
