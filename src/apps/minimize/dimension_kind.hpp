// How the methods that work on cells see a parameter.
#pragma once

#include "formula/problem.hpp"
#include "methods/thrifty/trial.hpp"

namespace swarmfit::minimization {

inline Dimension::Kind kind_of(const formula::Parameter& p) {
  using enum Dimension::Kind;
  if (!p.names.empty()) return name;
  if (p.integer && p.values.empty() && p.scale == formula::Scale::log) return log_ordered;
  return p.integer || !p.values.empty() ? ordered : continuous;
}

}  // namespace swarmfit::minimization
