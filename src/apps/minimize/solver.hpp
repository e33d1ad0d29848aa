// `minimize` and `maximize`, whose result is one point.
#pragma once

#include <memory>

#include "apps/minimize/setup.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

std::unique_ptr<search::Solver> make_solver(Setup setup);

}  // namespace swarmfit::minimization
