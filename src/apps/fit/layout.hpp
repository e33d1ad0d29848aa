// Where a curve's points lie in a back end's tables: see Form.
#pragma once

#include <algorithm>
#include <vector>

#include "portable/models/fit_polish.hpp"
#include "portable/models/objective.hpp"
#include "problem/settings.hpp"

namespace swarmfit::fit {

// A row has a line of y, one of weights if it needs them, and one for each variable that the curves
// do not share. Padding repeats a real point, with no weight.
struct Layout {
  int terms = 0;
  bool weighted = false;
  std::vector<bool> shared;  // for each variable
  Precision precision = Precision::float64;

  // Whole vectors of the widest kind.
  [[nodiscard]] int stride() const { return (terms + 7) / 8 * 8; }
  [[nodiscard]] static int y_offset() { return kHeader; }
  [[nodiscard]] int weight_offset() const { return kHeader + stride(); }

  // In the constants if it is shared, and else in the row.
  [[nodiscard]] int variable_offset(int variable) const {
    const auto alike = static_cast<int>(
        std::count(shared.begin(), shared.begin() + variable, static_cast<bool>(shared[variable])));
    return shared[variable] ? alike * stride() : kHeader + (alike + (weighted ? 2 : 1)) * stride();
  }

  [[nodiscard]] Form form(int dimensions) const {
    const auto constants = static_cast<int>(std::count(shared.begin(), shared.end(), true));
    return {.kind = ObjectiveKind::formula,
            .dimensions = dimensions,
            .terms = terms,
            .stride = stride(),
            .constants = constants,
            .observations = static_cast<int>(shared.size()) - constants + (weighted ? 2 : 1),
            .header = kHeader,
            .modes = 0,
            .loss = Loss::squares};
  }
};

}  // namespace swarmfit::fit
