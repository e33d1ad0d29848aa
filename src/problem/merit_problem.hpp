// A problem as the swarm of minima sees it: one program for the merit and its gradient, and a box.
#pragma once

#include <vector>

#include "portable/methods/minima.hpp"
#include "problem/plan.hpp"

namespace swarmfit::inline problem {

struct MeritProblem {
  MeritForm form{};
  Compiled merit;
  std::vector<Axis> axes;
  bool suits_float32 = false;

  // Roughly the arithmetic operations in one step of a descent.
  [[nodiscard]] double step_work() const {
    constexpr double kOfACoordinate = 20 * kDescentPairs;
    return merit.work + kOfACoordinate * form.dimensions;
  }

  template <class Real>
  [[nodiscard]] std::vector<UnitAxis<Real>> unit_axes() const {
    // The range of a periodic axis is one and a half periods.
    constexpr Real kPeriod = Real(2) / 3;
    std::vector<UnitAxis<Real>> result;
    result.reserve(axes.size());
    for (const Axis& axis : axes) {
      result.push_back({static_cast<Real>(axis.lower), static_cast<Real>(axis.upper),
                        axis.periodic ? kPeriod : 0});
    }
    return result;
  }
};

}  // namespace swarmfit::inline problem
