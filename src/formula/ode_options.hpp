// The key `ode` of a job.
#pragma once

#include <optional>

#include "portable/methods/integrator.hpp"

namespace swarmfit::ode {

struct Options {
  [[nodiscard]] bool is_given() const { return tolerance || steps; }
  [[nodiscard]] Accuracy accuracy() const {
    return {tolerance.value_or(1e-8), steps.value_or(10'000)};
  }

  std::optional<double> tolerance;
  std::optional<int> steps;
};

}  // namespace swarmfit::ode
