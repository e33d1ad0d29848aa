// Finds the parameters that a model is linear in, and takes it apart along them.
#pragma once

#include <span>
#include <vector>

#include "formula/graph.hpp"

namespace swarmfit::fit {

// Whether the model is linear in all of these nodes at once.
bool is_linear(formula::Expr model, std::span<const formula::NodeId> coefficients);

// What multiplies each coefficient, and then the rest. An empty part is 0.
std::vector<formula::Expr> linear_parts(formula::Expr model,
                                        std::span<const formula::NodeId> coefficients);

}  // namespace swarmfit::fit
