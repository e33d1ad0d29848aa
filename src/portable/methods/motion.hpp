// How one coordinate of one particle starts and moves. Every particle swarm here uses this one
// velocity update: that of Kennedy and Eberhart (1995), with the inertia weight of Shi and Eberhart
// (1998).
#pragma once

#include "portable/methods/choices.hpp"
#include "portable/numeric/random.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline methods {

// An axis in the precision of the swarm, with its speed limit. A fixed one has `lower == upper`.
template <class Real>
struct Interval {
  Real lower;
  Real upper;
  Real max_speed;
};

// The coefficients of the velocity update. The constriction rule (Clerc and Kennedy, 2002) is the
// same update, with its factor multiplied into them.
template <class Real>
struct Motion {
  Real inertia_from;
  Real inertia_slope;
  Real inertia_to;
  int drop_after;
  Real cognitive;
  Real social;
  Rule rule = Rule::inertia;

  // Whether `move` is the whole rule. The others are in learning.hpp.
  [[nodiscard]] SWARMFIT_MATH bool has_one_guide() const { return rule <= Rule::constriction; }
  // Whether a particle's best is always its latest position.
  [[nodiscard]] SWARMFIT_MATH bool forgets() const { return rule == Rule::competitive; }

  [[nodiscard]] SWARMFIT_MATH Real inertia(int iteration) const {
    return iteration > drop_after ? inertia_to : inertia_from + inertia_slope * Real(iteration);
  }
};

template <class T>
struct Coordinate {
  T position;
  T velocity;
};

template <class T, class W>
SWARMFIT_MATH Coordinate<T> scatter(const Interval<RealOf<T>>& interval, W position_word,
                                    W velocity_word) {
  using Real = RealOf<T>;
  const T position = interval.lower + T(uniform(position_word)) * (interval.upper - interval.lower);
  return {clamp(position, interval.lower, interval.upper),
          (T(uniform(velocity_word)) * Real(2) - Real(1)) * interval.max_speed};
}

// A step at no more than the top speed, that ends inside the bounds.
template <class T>
SWARMFIT_MATH Coordinate<T> travel(Boundary boundary, const Interval<RealOf<T>>& interval,
                                   T position, T velocity) {
  velocity = lesser(greater(velocity, -T(interval.max_speed)), T(interval.max_speed));
  const T aim = position + velocity;
  const T inside = clamp(aim, interval.lower, interval.upper);
  if (boundary == Boundary::clamp) return {inside, velocity};
  if (boundary == Boundary::wrap) {
    const RealOf<T> range = interval.upper - interval.lower;
    const T turns = round_down((aim - interval.lower) * (range > 0 ? 1 / range : 0));
    return {select(aim == inside, aim, clamp(aim - turns * range, interval.lower, interval.upper)),
            velocity};
  }
  return {clamp(inside + (inside - aim), interval.lower, interval.upper),
          select(aim == inside, velocity, -velocity)};
}

// The velocity update and its step. The two random weights are the halves of one word, so Philox
// runs half as often. 16 bits do not limit the precision, because the weights scale distances that
// shrink as the swarm converges.
template <class T, class W>
SWARMFIT_MATH Coordinate<T> move(const Motion<RealOf<T>>& motion, RealOf<T> inertia,
                                 Boundary boundary, const Interval<RealOf<T>>& interval,
                                 Coordinate<T> now, T own_best, T guide, W word) {
  using Real = RealOf<T>;
  constexpr Real kUnit = 0x1p-16;
  const T own_pull = times_half<1>(word, motion.cognitive * kUnit);
  const T guide_pull = times_half<0>(word, motion.social * kUnit);
  return travel<T>(boundary, interval, now.position,
                   inertia * now.velocity + own_pull * (own_best - now.position) +
                       guide_pull * (guide - now.position));
}

}  // namespace swarmfit::inline methods
