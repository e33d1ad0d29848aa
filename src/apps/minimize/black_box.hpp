// A function that the caller of the library computes, as an objective.
#pragma once

#include "apps/minimize/setup.hpp"
#include "problem/black_box.hpp"

namespace swarmfit::minimization {

// The function is called only from the solving thread, once for each evaluation in the result, and
// what it throws is passed on. The search is in float64. Throws InputError.
Setup set_up_black_box(const BlackBox& problem, Settings settings, const Ablation& without = {});

}  // namespace swarmfit::minimization
