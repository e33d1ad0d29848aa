// The local refinement of one point by its exact gradient. Discrete coordinates stay as they are.
#pragma once

#include <functional>
#include <vector>

#include "apps/minimize/landscape.hpp"

namespace swarmfit::minimization {

// Evaluations that are nearly always enough.
int polish_budget(const Landscape& landscape);

// Never worse than x. It adds the evaluations that it took to `used`; with too few allowed, it only
// costs x. A periodic coordinate may end outside its axis.
Point polish(const Landscape& landscape, const std::vector<double>& x, int evaluations,
             const std::function<bool()>& give_up, int& used);

}  // namespace swarmfit::minimization
