// A problem as the swarm of minima sees it: one program for the merit and its gradient, and a box.
#pragma once

#include <vector>

#include "portable/methods/minima.hpp"
#include "problem/ladder.hpp"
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

// A problem whose integers and listed values may lie between their rungs. It is a table of
// problems, where a row's columns are a lower and an upper value for each axis. The axis of a
// ladder runs from 0 to 1 between those two, and other axes ignore theirs.
struct Relaxation {
  MeritProblem problem;
  std::vector<Ladder> ladders;
  double spread = 1;  // of the cost
  double tolerance = 0;
};

}  // namespace swarmfit::inline problem
