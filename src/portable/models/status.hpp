// How far a row's result can be trusted.
#pragma once

#include "portable/numeric/range.hpp"

namespace swarmfit::inline models {

// Where several apply, the first wins. Those before `poor_fit` leave the row unsolved.
enum class Status : unsigned char {
  bad_row,
  too_few_points,
  not_finite,
  infeasible,
  poor_fit,
  unidentifiable,
  at_bound,
  ok
};

// Why a solved row may still be wrong. Where several apply, the first wins.
enum class Doubt : unsigned char { overflow, twin, outlier, cut_short, unconfirmed, none };

SWARMFIT_MATH bool is_solved(Status status) { return status >= Status::poor_fit; }

SWARMFIT_MATH Status worse(Status a, Status b) { return a < b ? a : b; }

// A float32 search reaches a bound only to within its rounding. In a narrow range far from zero,
// that much slack would cover the whole range, so it is also limited to a small share of it.
SWARMFIT_MATH bool is_at_bound(double x, double lower, double upper) {
  constexpr double kFloat32Rounding = 2e-7;
  constexpr double kMostShare = 1e-4;
  const auto near = [&](double bound) {
    const double slack = lesser(kFloat32Rounding * magnitude(bound), kMostShare * (upper - lower));
    return is_finite(bound) && magnitude(x - bound) <= slack;
  };
  return lower < upper && (near(lower) || near(upper));
}

// A parameter's bounds, if wider ones might give a better result. Otherwise the range is empty.
struct Edges : Range {
  bool are_whole = false;

  [[nodiscard]] SWARMFIT_MATH bool are_reached_by(double value) const {
    return are_whole ? value == lower || value == upper : is_at_bound(value, lower, upper);
  }
};

}  // namespace swarmfit::inline models
