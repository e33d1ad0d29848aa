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

// A search in single precision reaches a bound only to within its rounding.
inline bool is_at_bound(double x, double lower, double upper) {
  const auto near = [&](double bound) {
    const double slack = std::min(2e-7 * std::abs(bound), 1e-4 * (upper - lower));
    return std::isfinite(bound) && std::abs(x - bound) <= slack;
  };
  return lower < upper && (near(lower) || near(upper));
}

}  // namespace swarmfit::inline problem
