// How the outputs that need a curve's points, and not only its row, hear of finished curves.
#pragma once

#include <functional>
#include <span>

#include "apps/fit/analysis/analyst.hpp"
#include "problem/table.hpp"

namespace swarmfit::fit {

// A block of results, in the order of the input.
struct FinishedCurves {
  const Table& rows;
  std::span<const CurveFit> fits;
  const Analyst& analyst;
};

using CurveListener = std::function<void(const FinishedCurves&)>;

}  // namespace swarmfit::fit
