#include "apps/fit/refiner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formula/program.hpp"

namespace swarmfit::fit {
namespace {

// QR needs no damping against rounding, so near a minimum the steps are Gauss-Newton steps.
struct QrDamping {
  static constexpr double kFirst = 1e-30;
  static constexpr double kLeast = kFirst;
  static constexpr bool kEndsUndamped = false;

  static double least_after_failure(double damping) { return std::sqrt(damping) / 1e4; }
};

// A smaller share of the cost is not worth another step.
constexpr double kTolerance = 1e-12;
// The cost of rounding in long double, as a share of that in float64.
constexpr double kExtendedRounding = 1e-6;

}  // namespace

Refiner::Refiner(const Setup& setup, const Samples& samples, std::size_t curve, bool extended)
    : setup_(setup),
      samples_(samples),
      curve_(curve),
      extended_(extended),
      size_(setup.parameters()),
      row_(setup.layout.row_size()),
      block_(static_cast<std::size_t>(setup.lines->program().count()) * setup.layout.stride()) {
  samples.find_points(curve, places_);
  if (std::ssize(places_) <= setup.layout.terms) samples.pack(setup.layout, curve, places_, row_);
}

int Refiner::refine(int evaluations, std::span<double> record) {
  const std::span<double> x = record.subspan(kCoordinates, size_);
  const std::vector<Bounds>& bounds = setup_.bounds();
  move_to(x);
  int used = std::clamp(evaluations, 0, 1);
  if (setup_.constraints) {
    Multipliers multipliers;
    for (const double stiffness : kStiffnesses) {
      renew(multipliers, stiffness);
      used += descend(x, bounds, multipliers, (evaluations - used + 1) / 2);
      if (std::ranges::none_of(walls(multipliers), &Wall::is_active)) break;
    }
  } else {
    for (int i = 0; i < size_ && std::ssize(places_) > setup_.layout.terms; ++i) {
      if (!bounds[i].discrete && here_.data.product(i, i) == 0)
        used += search_without_slope(i, x, evaluations - used);
    }
    used += descend<QrDamping>(x, bounds, {}, evaluations - used);
  }
  record[kCost] = is_feasible() ? here_.cost : infinity<double>();
  write_variances(information(), record);
  return used;
}

void Refiner::move_to(std::span<const double> x) { here_ = linearize(x); }

template <class Damping>
int Refiner::descend(std::span<double> x, std::span<const Bounds> bounds,
                     const Multipliers& multipliers, int evaluations) {
  std::vector<Wall> own = walls(multipliers);
  LevenbergMarquardt<Damping> method;
  method.tell(here_.cost + penalty_of(own));
  std::vector<double> trial(size_);
  const auto propose = [&](double damping) {
    return here_.data.step(x, bounds, own, damping, trial) > negligible();
  };
  int used = 0;
  for (; used < evaluations && !is_interrupted() && method.ask(propose); ++used) {
    Linearization there = linearize(trial);
    std::vector<Wall> other = multipliers.walls(there.constraints);
    if (!method.tell(there.cost + penalty_of(other))) continue;
    std::ranges::copy(trial, x.begin());
    here_ = std::move(there);
    own = std::move(other);
  }
  return used;
}

template int Refiner::descend<CautiousDamping>(std::span<double>, std::span<const Bounds>,
                                               const Multipliers&, int);

double Refiner::negligible() const {
  const Summary& summary = samples_.summary(curve_);
  if (setup_.model.fits_sigma()) {
    return kTolerance * (std::abs(here_.cost) + static_cast<double>(summary.points));
  }
  const double rounding = summary.rounding_cost * (extended_ ? kExtendedRounding : 1);
  return kTolerance * here_.cost + rounding_noise(here_.cost, rounding);
}

bool Refiner::is_feasible() const {
  return !setup_.constraints || setup_.constraints->are_met(here_.constraints);
}

// A parameter without a slope, such as the place of a jump, is known only as well as the sample of
// points resolves it. This tries both sides of it, in ever shorter strides.
int Refiner::search_without_slope(int parameter, std::span<double> x, int evaluations) {
  const Bounds& bounds = setup_.bounds()[parameter];
  constexpr double kStridesPerPoint = 100;  // the shortest stride is far below the points' spacing
  constexpr double kTurnBack = -0.7;
  const double range = bounds.width();
  const double shortest = range / (kStridesPerPoint * static_cast<double>(places_.size()));
  std::vector<double> trial(x.begin(), x.end());
  int used = 0;
  for (double stride = 2 * range / setup_.layout.terms;
       std::abs(stride) > shortest && used < evaluations && !is_interrupted(); ++used) {
    trial[parameter] = clamp(x[parameter] + stride, bounds.lower, bounds.upper);
    if (Linearization there = linearize(trial); there.cost < here_.cost) {
      x[parameter] = trial[parameter];
      here_ = std::move(there);
    } else {
      stride *= kTurnBack;
    }
  }
  return used;
}

Refiner::Linearization Refiner::linearize(std::span<const double> x) {
  const Layout& layout = setup_.layout;
  const std::size_t stride = layout.stride();
  const std::size_t of_costs = block_.size() - stride;
  Linearization result{0, Triangle(size_), {}};
  for (std::size_t first = 0; first < places_.size(); first += layout.terms) {
    const std::size_t count = std::min<std::size_t>(layout.terms, places_.size() - first);
    if (count < places_.size()) {
      samples_.pack(layout, curve_, std::span(places_).subspan(first, count), row_);
    }
    if (extended_) {
      evaluate_extended(x);
    } else {
      setup_.lines->evaluate(x.data(), row_.data(), nullptr, block_.data());
    }
    for (std::size_t rows = 0; rows < of_costs; rows += (size_ + 1) * stride) {
      result.data.absorb(&block_[rows], stride, count);
    }
    for (const double term : std::span(block_).subspan(of_costs, count)) result.cost += term;
  }
  if (setup_.constraints) {
    result.constraints =
        setup_.constraints->at(x.data(), std::span(row_).subspan(layout.constant_offset(0)));
  }
  return result;
}

void Refiner::evaluate_extended(std::span<const double> x) {
  const auto widened = [](std::span<const double> from) {
    return std::vector<Extended>(from.begin(), from.end());
  };
  std::vector<Extended> block(block_.size());
  formula::interpret<Extended>(
      *setup_.lines->program().compiled.program,
      {widened(x).data(), widened(setup_.plan.problem.constants).data(), widened(row_).data()},
      block.data());
  std::ranges::transform(block, block_.begin(),
                         [](Extended value) { return static_cast<double>(value); });
}

Triangle Refiner::information() const {
  // It leaves an equality this share of the freedom that the data alone would.
  constexpr double kStiffness = 1e10;
  Multipliers multipliers;
  renew(multipliers, kStiffness);
  std::vector<Wall> equalities = walls(multipliers);
  std::erase_if(equalities, [](const Wall& wall) { return !wall.is_equality; });
  return here_.data.with(equalities);
}

void Refiner::write_variances(const Triangle& information, std::span<double> record) const {
  const std::span<double> variances = record.subspan(kCoordinates + size_, size_);
  information.find_variances(setup_.bounds(), variances);
  record[kInflation] = 1;
  for (int i = 0; i < size_; ++i) {
    if (setup_.bounds()[i].discrete) continue;
    const double own =
        std::isinf(variances[i]) ? variances[i] : variances[i] * here_.data.product(i, i);
    record[kInflation] = std::max(record[kInflation], own);
  }
}

}  // namespace swarmfit::fit
