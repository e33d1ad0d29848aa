// Least squares, Huber's loss (1964) and the Poisson deviance, each as reweighted least squares. A
// fitted sigma adds a second row, which makes the step one of Fisher's scoring.
#include "apps/fit/losses.hpp"

#include <cmath>
#include <numbers>

#include "apps/fit/linearity.hpp"

namespace swarmfit::fit {
namespace {

using formula::Expr;

// One observable at a data point.
struct Observed {
  Observed(const Written& written, int k, const Layout& layout)
      : model(written.curves[k]),
        y(model.graph->load(Op::row, layout.y_offset(k), layout.terms)),
        counted(layout.weighted ? model.graph->load(Op::row, layout.weight_offset(k), layout.terms)
                                : like(model, 1)),
        weight(counted) {
    if (!written.sigmas.empty()) sigma = written.sigmas[k];
    // The model need not be finite at a gap.
    if (layout.packs_gaps) model = select(0 < counted, model, like(model, 1));
    if (layout.packs_gaps && sigma) sigma = select(0 < counted, sigma, like(model, 1));
    if (sigma) weight = counted / sigma;
  }

  // What makes the cost twice the negative log-likelihood, if sigma is fitted.
  [[nodiscard]] Expr price_of_sigma(const FitOptions& options) const {
    return sigma ? (apply(Op::log, sigma) + log_normalizer(options)) * counted * 2 : like(y, 0);
  }

  Expr model;
  Expr y;
  Expr counted;
  Expr weight;
  Expr sigma;
};

void add_misfit(const Observed& point, const FitOptions& options, Misfit& misfit) {
  const auto& [model, y, counted, weight, sigma] = point;
  const Expr error = (model - y) * weight;
  Expr cost = error * error;
  Expr pull = cost;  // half the error times the cost's slope in it
  Expr trust = like(y, 1);
  if (options.loss == FitLoss::huber) {
    const Expr knee = model.graph->load(Op::row, kKnee);
    const Expr size = apply(Op::abs, error);
    const Expr capped = apply(Op::min, size, knee);
    trust = apply(Op::sqrt, knee / apply(Op::max, size, knee));
    cost = capped * (size + size - capped);
    pull = capped * size;
  } else if (options.loss == FitLoss::poisson) {
    // The deviance, with Fisher's weights. A model below 0 has no likelihood, even where y is 0.
    const Expr ratio = select(0 < y, y / model, select(model < 0, like(y, -1), like(y, 1)));
    trust = 1 / apply(Op::sqrt, apply(Op::max, model, like(y, 1e-30)));
    cost = (model - y + y * apply(Op::log, ratio)) * weight * 2;
  }
  misfit.cost = misfit.cost + cost + point.price_of_sigma(options);
  misfit.rows.push_back({model, weight * trust, error * trust});
  if (sigma) {
    constexpr double kRoot = std::numbers::sqrt2;
    misfit.rows.push_back({sigma, weight * kRoot, (counted - pull) * (1 / kRoot)});
  }
}

}  // namespace

Misfit misfit_of(const Written& written, const FitOptions& options, const Layout& layout) {
  Misfit misfit{like(written.curves.front(), 0), {}};
  for (int k = 0; k < layout.observables; ++k) add_misfit({written, k, layout}, options, misfit);
  return misfit;
}

Expr cost_after_linear_part(const Written& written, std::span<const formula::NodeId> coefficients,
                            std::span<const Bounds> bounds, const FitOptions& options,
                            const Layout& layout) {
  formula::Graph& graph = *written.curves.front().graph;
  const auto count = static_cast<int>(bounds.size());
  const Expr zero = graph.constant(0);
  std::vector<Expr> sums((count + 1) * (count + 1), zero);
  const auto matrix = [&](int i, int j) -> Expr& { return sums[i * (count + 1) + j]; };
  for (int k = 0; k < layout.observables; ++k) {
    const Observed point(written, k, layout);
    std::vector<Expr> lines = linear_parts(point.model, coefficients);
    lines.back() = lines.back() ? point.y - lines.back() : point.y;
    for (Expr& line : lines) line = (line ? line : zero) * point.weight;
    for (int i = 0; i <= count; ++i) {
      for (int j = 0; j <= i; ++j) matrix(i, j) = matrix(i, j) + lines[i] * lines[j];
    }
    matrix(count, count) = matrix(count, count) + point.price_of_sigma(options);
  }
  for (int i = 0; i <= count; ++i) {
    for (int j = 0; j <= i; ++j) matrix(i, j) = graph.reduce(Op::sum, matrix(i, j), layout.terms);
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

double log_normalizer(const FitOptions& options) {
  if (options.loss != FitLoss::huber) return kLogOfTwoPi / 2;
  const double knee = options.knee.value_or(kKneeInSigmas);
  const double middle = std::sqrt(2 * kPi) * std::erf(knee / std::numbers::sqrt2);
  return std::log(middle + 2 / knee * std::exp(-knee * knee / 2));
}

}  // namespace swarmfit::fit
