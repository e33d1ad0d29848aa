// erfcx and voigt are both the integral of a Gaussian times a Lorentzian. The trapezoidal rule
// gives it to full precision once the Lorentzian's poles are allowed for (Matta and Reichel, 1971).
// Its terms are all positive, so the tails keep their relative precision.
#include "formula/special_functions.hpp"

#include <cmath>
#include <numbers>

namespace swarmfit::formula {
namespace {

constexpr double kNodeStep = 0.5;  // the rule's error is exp(-(pi / step)^2)
constexpr int kNodesASide = 13;    // beyond them the Gaussian is below the rounding
// A pole that is further from the real axis than this adds nothing.
constexpr double kFarthestPole = kPi / kNodeStep;

double gaussian(double t) { return std::exp(-t * t); }

// Unlike abs, it has a slope at 0.
Expr folded(Expr x) { return select(x < 0, -x, x); }

// What the poles add to the real part of Faddeeva's function at x + iy, for nodes that are shifted
// by that share of a step.
Expr pole_term(Expr x, Expr y, Expr shift) {
  const Expr turn = (x * (1 / kNodeStep) - shift) * (2 * kPi);
  const Expr decay = y * (2 * kFarthestPole);
  const Expr damping = apply(Op::exp, -decay);
  const Expr phase = x * y * 2;
  return apply(Op::exp, y * y - x * x - decay) * 2 *
         (damping * apply(Op::cos, phase) - apply(Op::cos, turn - phase)) /
         (damping * (damping - apply(Op::cos, turn) * 2) + 1);
}

}  // namespace

Expr sinc(Expr x) {
  constexpr int kSeriesTerms = 7;
  const Expr angle = x * kPi;
  const Expr squared = angle * angle;
  // Near 0 the quotient's slope would be the difference of two large numbers.
  Expr series = like(x, 1);
  for (int k = kSeriesTerms; k > 0; --k)
    series = 1 - series * (squared * (1.0 / (2 * k * (2 * k + 1))));
  // Whole turns are taken off before the product with pi rounds the angle.
  const Expr rest = x - apply(Op::floor, x * 0.5 + 0.5) * 2;
  return select(squared < 0.25, series, apply(Op::sin, rest * kPi) / angle);
}

Expr erfcx(Expr x) {
  const Expr y = folded(x);
  // Each term is w y / (t^2 + y^2). For a large y it is written in 1 / y, whose square cannot
  // overflow.
  const Expr is_large = 1 < y;
  const Expr small = select(is_large, 1 / y, y);
  const Expr with_node = select(is_large, small * small, like(x, 1));
  const Expr without = select(is_large, like(x, 1), small * small);
  Expr sum = like(x, 0);
  for (int k = kNodesASide - 1; k >= 0; --k) {
    const double node = (k + 0.5) * kNodeStep;
    sum = sum + (2 * kNodeStep / kPi * gaussian(node)) / (with_node * (node * node) + without);
  }
  const Expr decay = y * (2 * kFarthestPole);
  const Expr pole = apply(Op::exp, y * y - decay) * 2 / (apply(Op::exp, -decay) + 1);
  const Expr positive = sum * small + select(y < kFarthestPole, pole, like(x, 0));
  return select(x < 0, apply(Op::exp, x * x) * 2 - positive, positive);
}

// The sum stays in the units of x, so that a sigma of 0 gives the Lorentzian.
Expr voigt(Expr x, Expr sigma, Expr gamma) {
  constexpr double kWidestGaussian = 28;  // exp(-28^2) is 0
  const Expr width = sigma * std::numbers::sqrt2;
  const Expr scaled = x / width;
  // Of two sets of nodes, this takes the one that keeps further from the pole.
  const Expr steps = scaled * (1 / kNodeStep) + 0.25;
  const Expr is_shifted = steps - apply(Op::floor, steps) < 0.5;
  const Expr shift = is_shifted * 0.5;
  const Expr from_first = x - shift * width * kNodeStep;
  Expr sum = like(x, 0);
  for (int k = -kNodesASide; k < kNodesASide; ++k) {
    const Expr weight = select(is_shifted, like(x, gaussian((k + 0.5) * kNodeStep)),
                               like(x, gaussian(k * kNodeStep)));
    const Expr distance = from_first - width * (k * kNodeStep);
    sum = sum + weight / (distance * distance + gamma * gamma);
  }
  const Expr has_pole =
      (apply(Op::abs, scaled) < kWidestGaussian) * (gamma / width < kFarthestPole);
  const Expr pole = select(has_pole, pole_term(scaled, gamma / width, shift) / width, like(x, 0));
  const Expr profile = (sum * gamma * (kNodeStep / kPi) + pole) * std::numbers::inv_sqrtpi;
  const Expr least = apply(Op::min, sigma, gamma);
  return select(least < 0, apply(Op::sqrt, least), profile);
}

}  // namespace swarmfit::formula
