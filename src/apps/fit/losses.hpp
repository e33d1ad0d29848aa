// What a fit minimizes, as nodes of its graph. No kernel knows the loss.
#pragma once

#include <span>
#include <vector>

#include "apps/fit/layout.hpp"
#include "apps/fit/model.hpp"

namespace swarmfit::fit {

// A least-squares step treats `weight` times the slopes of `of` as the Jacobian of `residual`.
struct MisfitRow {
  formula::Expr of;
  formula::Expr weight;
  formula::Expr residual;
};

// For each data point, over all observables.
struct Misfit {
  formula::Expr cost;
  std::vector<MisfitRow> rows;
};

Misfit misfit_of(const Written& written, const FitOptions& options, const Layout& layout);

// The cost of least squares that is left once the model's linear coefficients are solved for.
formula::Expr cost_after_linear_part(const Written& written,
                                     std::span<const formula::NodeId> coefficients,
                                     std::span<const Bounds> bounds, const FitOptions& options,
                                     const Layout& layout);

// The logarithm of the integral that makes the loss a density, for a sigma of 1.
double log_normalizer(const FitOptions& options);

}  // namespace swarmfit::fit
