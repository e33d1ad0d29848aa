// What a fit minimizes, as nodes of its graph. No kernel knows the loss.
#pragma once

#include <span>

#include "apps/fit/layout.hpp"
#include "apps/fit/options.hpp"
#include "formula/graph.hpp"

namespace swarmfit::fit {

// For each data point. A least-squares step treats `weight` times the model's slopes as the
// Jacobian of `residual`.
struct Misfit {
  formula::Expr cost;
  formula::Expr residual;
  formula::Expr weight;
};

Misfit misfit_of(formula::Expr model, FitLoss loss, const Layout& layout);

// The sum of squares that is left once the coefficients of the model's `linear_parts` are solved
// for.
formula::Expr cost_after_linear_part(std::span<const formula::Expr> parts,
                                     std::span<const Bounds> bounds, const Layout& layout,
                                     formula::Graph& graph);

}  // namespace swarmfit::fit
