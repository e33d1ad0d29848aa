// The words that users see for a row's status, and for what ended its search.
#pragma once

#include <array>
#include <string>

#include "portable/methods/choices.hpp"
#include "portable/models/status.hpp"

namespace swarmfit::inline problem {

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

}  // namespace swarmfit::inline problem
