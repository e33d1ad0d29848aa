// The descent of one particle to a local minimum in the unit box: L-BFGS (Nocedal, 1980) with a
// short history, capped steps and projected backtracking. It is told one cost and gradient at a
// time and has no branches, so the particles in a SIMD pack or a warp can each be at another stage.
//
// A team holds the vectors of one particle, or of a pack of them:
//
//   Team::Number, Team::Vector   a number of each particle; a vector, indexed by slots
//   team.each(f)                 calls f(slot, dimension) for the coordinates that this thread
//   holds team.sum(x), team.most(x)    over the threads that share a particle
#pragma once

#include "portable/methods/minima.hpp"

namespace swarmfit::inline methods {

// A longer step would leap out of the basin that was proposed.
inline constexpr float kLongestStride = 0.08F;

template <class Team>
struct Descent {
  using T = typename Team::Number;
  using Real = RealOf<T>;
  using Vector = typename Team::Vector;

  Vector x;
  Vector gradient;
  Vector direction;
  // From the newest to the oldest: a step, the change of the gradient, and 1/(s.y), or 0 if unused.
  Array<Vector, kDescentPairs> s;
  Array<Vector, kDescentPairs> y;
  Array<T, kDescentPairs> rho;
  T gamma;    // the scale of the inverse Hessian, or 0 while nothing is known of it
  T cost;     // at x; infinite until x has been evaluated
  T alpha;    // the trial point is x + alpha * direction
  T length;   // of the last step that was taken, along its longest coordinate
  T promise;  // what the trial point should gain, by the slope

  SWARMFIT_MATH explicit Descent(Team& team)
      : x(team.zeros()), gradient(team.zeros()), direction(team.zeros()) {
    SWARMFIT_UNROLL
    for (int k = 0; k < kDescentPairs; ++k) {
      s[k] = team.zeros();
      y[k] = team.zeros();
      rho[k] = Real(0);
    }
    gamma = alpha = length = promise = Real(0);
    cost = infinity<Real>();
  }

  // For the particle in one lane, after its x has been set.
  SWARMFIT_MATH void restart(int lane, Real first_length) {
    SWARMFIT_UNROLL
    for (int k = 0; k < kDescentPairs; ++k) lane_of(rho[k], lane) = 0;
    lane_of(gamma, lane) = 0;
    lane_of(length, lane) = first_length / kGrowth;
    ask_again(lane);
  }

  // The function has changed a little, so x needs a new cost, and the history is still of use.
  SWARMFIT_MATH void ask_again(int lane) {
    lane_of(cost, lane) = infinity<Real>();
    lane_of(alpha, lane) = 0;
  }

  [[nodiscard]] SWARMFIT_MATH T ask(int slot) const {
    return clamp(x[slot] + alpha * direction[slot], 0, 1);
  }

  // `slope_at(dimension)` is the gradient at the trial point. Returns where that point was taken.
  template <class SlopeAt>
  SWARMFIT_MATH auto tell(const Team& team, T trial_cost, const SlopeAt& slope_at) {
    const T zero = Real(0);
    const auto is_first = cost == infinity<Real>();
    const auto is_taken = trial_cost < select(is_first, cost, cost - kArmijo * promise);
    // Backs up to the bottom of the parabola through what is known, within limits.
    const T shrink = clamp(promise / (Real(2) * (trial_cost - cost + promise)), 0.1F, 0.5F);
    cost = select(is_taken, trial_cost, cost);

    remember(team, is_taken, is_first, slope_at);
    const T shorter_alpha = alpha * shrink;
    const T shorter_promise = promise * shrink;
    find_direction(team);
    alpha = select(is_taken, alpha, shorter_alpha);
    promise = select(is_taken, promise, select(is_first, zero, shorter_promise));
    return is_taken;
  }

 private:
  static constexpr Real kArmijo = 1e-4F;
  // The squares of larger slopes would overflow. They still tell which way is down.
  static constexpr Real kSteepest = sizeof(Real) == 4 ? 1e15 : 1e100;
  static constexpr Real kTiny = 1 / (kSteepest * kSteepest);
  // Where the function curves downward, each step is this much longer than the last.
  static constexpr Real kGrowth = 4;
  // After a cliff the history is far too cautious. So no step is shorter than this share of the
  // last, unless a longer one has failed.
  static constexpr Real kMostShrinkage = 0.01F;

  // A coordinate that presses against its bound stays there.
  [[nodiscard]] SWARMFIT_MATH T unless_held(int slot, T value) const {
    const T wall = select(gradient[slot] < Real(0), T(Real(1)), T(Real(0)));
    return select(x[slot] == wall, T(Real(0)), value);
  }

  // Moves to the trial point where it is taken, and puts that step at the front of the history.
  template <class Mask, class SlopeAt>
  SWARMFIT_MATH void remember(const Team& team, Mask is_taken, Mask is_first,
                              const SlopeAt& slope_at) {
    const T zero = Real(0);
    const Mask has_moved = select(is_first, zero, select(is_taken, T(Real(1)), zero)) == Real(1);
    T sy = zero;
    T yy = zero;
    T longest = zero;
    team.each([&](int slot, int dimension) {
      const T trial = ask(slot);
      const T raw = slope_at(dimension);
      const T slope = select(is_number(raw), clamp(raw, -kSteepest, kSteepest), zero);
      const T step = trial - x[slot];
      const T rise = slope - gradient[slot];
      x[slot] = select(is_taken, trial, x[slot]);
      gradient[slot] = select(is_taken, slope, gradient[slot]);
      const T change = unless_held(slot, rise);
      SWARMFIT_UNROLL
      for (int k = kDescentPairs - 1; k >= 0; --k) {
        s[k][slot] = select(has_moved, k > 0 ? s[k - 1][slot] : step, s[k][slot]);
        y[k][slot] = select(has_moved, k > 0 ? y[k - 1][slot] : change, y[k][slot]);
      }
      sy = sy + step * change;
      yy = yy + change * change;
      longest = greater(longest, magnitude(step));
    });
    sy = team.sum(sy);
    yy = team.sum(yy);
    length = select(has_moved, team.most(longest), length);

    // A step along which the function curves downward makes the whole history doubtful.
    const Mask is_convex = T(kTiny) < lesser(sy, yy);
    const T newest = reciprocal(sy);
    SWARMFIT_UNROLL
    for (int k = kDescentPairs - 1; k >= 0; --k) {
      const T moved = select(is_convex, k > 0 ? rho[k - 1] : newest, zero);
      rho[k] = select(has_moved, moved, rho[k]);
    }
    gamma = select(has_moved, select(is_convex, sy * reciprocal(yy), zero), gamma);
  }

  // The two-loop recursion. Each pass over the vectors also takes the next inner product.
  SWARMFIT_MATH void find_direction(const Team& team) {
    const T zero = Real(0);
    Vector& q = direction;
    T inner = zero;
    team.each([&](int slot, int) {
      q[slot] = unless_held(slot, -gradient[slot]);
      inner = inner + s[0][slot] * q[slot];
    });
    const auto is_blind = gamma == zero;
    Array<T, kDescentPairs> a;
    SWARMFIT_UNROLL
    for (int k = 0; k < kDescentPairs; ++k) {
      const bool is_last = k == kDescentPairs - 1;
      const T scale = select(is_blind, T(Real(1)), gamma);
      a[k] = rho[k] * team.sum(inner);
      inner = zero;
      team.each([&](int slot, int) {
        q[slot] = q[slot] - a[k] * y[k][slot];
        if (is_last) q[slot] = q[slot] * scale;
        inner = inner + (is_last ? y[k][slot] : s[k + (is_last ? 0 : 1)][slot]) * q[slot];
      });
    }
    T longest = zero;
    SWARMFIT_UNROLL
    for (int k = kDescentPairs - 1; k >= 0; --k) {
      const T weight = a[k] - rho[k] * team.sum(inner);
      inner = zero;
      team.each([&](int slot, int) {
        q[slot] = q[slot] + weight * s[k][slot];
        if (k == 0) {
          q[slot] = clamp(unless_held(slot, q[slot]), -kSteepest, kSteepest);
          longest = greater(longest, magnitude(q[slot]));
        }
        inner = inner + (k > 0 ? y[k - 1][slot] : gradient[slot]) * q[slot];
      });
    }

    longest = greater(team.most(longest), T(kTiny));
    const T wanted = select(is_blind, kGrowth * length, greater(longest, kMostShrinkage * length));
    alpha = lesser(wanted, T(Real(kLongestStride))) * reciprocal(longest);
    promise = greater(-alpha * team.sum(inner), zero);
  }
};

}  // namespace swarmfit::inline methods
