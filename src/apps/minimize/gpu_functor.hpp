// A portable functor on a GPU. It is cheap there, so it is searched as a formula without gradients
// is, and not as a black box whose every call counts.
#pragma once

#include <memory>

#include "apps/minimize/black_box/statement.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

// Null if the job stays on the host. Throws InputError.
std::unique_ptr<search::Solver> make_gpu_functor_solver(const black_box::Statement& stated,
                                                        const Settings& settings);

}  // namespace swarmfit::minimization
