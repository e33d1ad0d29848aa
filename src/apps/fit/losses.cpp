// Least squares, Huber's loss (1964) and the Poisson deviance, each as reweighted least squares.
#include "apps/fit/losses.hpp"

#include <vector>

namespace swarmfit::fit {
namespace {

using formula::Expr;

Expr observed(formula::Graph& graph, const Layout& layout) {
  return graph.load(Op::row, layout.y_offset(), layout.terms);
}

Expr weights(formula::Graph& graph, const Layout& layout) {
  return layout.weighted ? graph.load(Op::row, layout.weight_offset(), layout.terms)
                         : graph.constant(1);
}

}  // namespace

Misfit misfit_of(Expr model, FitLoss loss, const Layout& layout) {
  formula::Graph& graph = *model.graph;
  const Expr y = observed(graph, layout);
  const Expr weight = weights(graph, layout);
  const Expr error = (model - y) * weight;
  if (loss == FitLoss::squares) return {error * error, error, weight};

  if (loss == FitLoss::huber) {
    const Expr knee = graph.load(Op::row, kKnee);
    const Expr size = apply(Op::abs, error);
    const Expr capped = apply(Op::min, size, knee);
    const Expr trust = apply(Op::sqrt, knee / apply(Op::max, size, knee));
    return {capped * (size + size - capped), error * trust, weight * trust};
  }

  // The deviance, with Fisher's weights. A model below 0 has no likelihood, even where y is 0.
  const Expr ratio = select(0 < y, y / model, select(model < 0, like(y, -1), like(y, 1)));
  const Expr trust = 1 / apply(Op::sqrt, apply(Op::max, model, like(y, 1e-30)));
  return {(model - y + y * apply(Op::log, ratio)) * weight * 2, error * trust, weight * trust};
}

Expr cost_after_linear_part(std::span<const Expr> parts, std::span<const Bounds> bounds,
                            const Layout& layout, formula::Graph& graph) {
  const auto count = static_cast<int>(bounds.size());
  const Expr y = observed(graph, layout);
  const Expr zero = graph.constant(0);
  std::vector<Expr> lines;
  for (const Expr part : parts.first(count)) lines.push_back(part ? part : zero);
  lines.push_back(parts.back() ? y - parts.back() : y);
  for (Expr& line : lines) line = line * weights(graph, layout);

  std::vector<Expr> sums((count + 1) * (count + 1));
  const auto matrix = [&](int i, int j) -> Expr& { return sums[i * (count + 1) + j]; };
  for (int i = 0; i <= count; ++i) {
    for (int j = 0; j <= i; ++j)
      matrix(i, j) = graph.reduce(Op::sum, lines[i] * lines[j], layout.terms);
  }
  const auto within = [&](int j, Expr value) {
    return confine(value, like(value, bounds[j].lower), like(value, bounds[j].upper));
  };
  // The ridge is well above the rounding of those sums, which could otherwise pass for a perfect
  // fit.
  const double ridge = layout.precision == Precision::float32 ? 1e-5 : 1e-12;
  const double least = layout.precision == Precision::float32 ? 1e-30 : 1e-290;
  return matrix(count, count) + solve_linear_part(count, matrix, within, zero, ridge, least);
}

}  // namespace swarmfit::fit
