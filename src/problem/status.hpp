// How a row's search ended and how far its result can be trusted, with the words that users see.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "portable/methods/choices.hpp"

namespace swarmfit::inline problem {

// Where several apply, the first wins. Those before `poor_fit` leave the row unsolved.
enum class Status : std::uint8_t {
  bad_row,
  too_few_points,
  not_finite,
  infeasible,
  poor_fit,
  unidentifiable,
  at_bound,
  ok
};

inline bool is_solved(Status status) { return status >= Status::poor_fit; }

inline std::string name_of(Status status) {
  constexpr std::array kNames{"bad_row",  "too_few_points", "not_finite", "infeasible",
                              "poor_fit", "unidentifiable", "at_bound",   "ok"};
  return kNames.at(static_cast<std::size_t>(status));
}

inline std::string name_of(Stop stop) {
  constexpr std::array kNames{"running",     "iterations", "stall",      "target",
                              "evaluations", "seconds",    "interrupted"};
  return kNames.at(static_cast<std::size_t>(stop));
}

// A float32 search reaches a bound only to within its rounding. In a narrow range far from zero,
// that much slack would cover the whole range, so it is also limited to a small share of it.
inline bool is_at_bound(double x, double lower, double upper) {
  constexpr double kFloat32Rounding = 2e-7;
  constexpr double kMostShare = 1e-4;
  const auto near = [&](double bound) {
    const double slack = std::min(kFloat32Rounding * std::abs(bound), kMostShare * (upper - lower));
    return std::isfinite(bound) && std::abs(x - bound) <= slack;
  };
  return lower < upper && (near(lower) || near(upper));
}

}  // namespace swarmfit::inline problem
