// Estimates a plan's work, and narrows its numbers to the swarm's precision.
#include "problem/plan.hpp"

#include <cmath>
#include <limits>

#include "base/ensure.hpp"

namespace swarmfit::inline problem {
namespace {

template <class Real>
Interval<Real> narrow(Range range, double max_velocity) {
  const auto [lower, upper] = range;
  auto low = static_cast<Real>(lower);
  auto high = static_cast<Real>(upper);
  if (low < high && low < lower) low = std::nextafter(low, high);
  if (low < high && high > upper) high = std::nextafter(high, low);
  return {low, high, static_cast<Real>(max_velocity * (upper - lower))};
}

// Rounded down: a cost at or below it has reached the target that was asked for.
template <class Real>
Real narrow_target(double target) {
  const auto nearest = static_cast<Real>(target);
  return nearest > target ? std::nextafter(nearest, -std::numeric_limits<Real>::infinity())
                          : nearest;
}

}  // namespace

// The counts are rough. They only choose a device, a kernel and the sizes of pieces of work.
double Plan::iteration_work() const {
  const Form& form = problem.form;
  const double term = form.observations > 0 ? 30.0 + form.constants : 12.0;
  const double objective =
      form.kind == ObjectiveKind::formula ? problem.formula.work : term * form.terms;
  // The learning rules are not vectorized, and two of them visit every neighbour.
  const double neighbours =
      topology == Topology::global && motion.rule != Rule::comprehensive ? particles : 5;
  const double move = motion.has_one_guide() ? 30 : 200 + 40 * neighbours;
  return particles * (50 + move * form.dimensions + objective);
}

template <class Real>
Rules<Real>::Rules(const Plan& plan)
    : motion{Real(plan.motion.inertia_from),
             Real(plan.motion.inertia_slope),
             Real(plan.motion.inertia_to),
             plan.motion.drop_after,
             Real(plan.motion.cognitive),
             Real(plan.motion.social),
             plan.motion.rule},
      stop{narrow_target<Real>(plan.stop.target), Real(plan.stop.tolerance), plan.stop.stall} {
  const Problem& problem = plan.problem;
  ensure(std::ssize(problem.axes) == problem.form.dimensions, "an axis for each dimension");
  for (const Axis& axis : problem.axes) intervals.push_back(narrow<Real>(axis, plan.max_velocity));
  const int used = problem.form.constants * problem.form.stride;
  constants.assign(problem.constants.begin(), problem.constants.begin() + used);
}

template struct Rules<float>;
template struct Rules<double>;

}  // namespace swarmfit::inline problem
