#pragma once

#include <memory>

#include "swarmfit/minimize/landscape.hpp"
#include "swarmfit/minimize/schedule.hpp"
#include "swarmfit/solve/solver.hpp"

namespace swarmfit {

// For `minimize` and `maximize`, whose result is one point.
std::unique_ptr<Solver> make_point_solver(std::unique_ptr<Landscape> landscape,
                                          const Settings& settings,
                                          const StrategyParts& parts = {});

}  // namespace swarmfit
