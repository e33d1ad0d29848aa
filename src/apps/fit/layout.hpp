// Where a curve's points lie in a back end's tables: see Form.
#pragma once

#include <algorithm>
#include <vector>

#include "portable/models/fit_packing.hpp"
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
  int held = 0;  // the coordinates that a search may hold

  // Whole vectors of the widest kind.
  [[nodiscard]] int stride() const { return (terms + 7) / 8 * 8; }
  [[nodiscard]] int header() const { return kHeader + (held + 3) / 4 * 4; }
  [[nodiscard]] RowShape shape() const { return {header(), stride(), weighted}; }
  [[nodiscard]] int y_offset() const { return header(); }
  [[nodiscard]] int weight_offset() const { return header() + stride(); }

  // In the constants if it is shared, and else in the row.
  [[nodiscard]] int variable_offset(int variable) const {
    const auto alike = static_cast<int>(
        std::count(shared.begin(), shared.begin() + variable, static_cast<bool>(shared[variable])));
    return shared[variable] ? alike * stride() : header() + (alike + (weighted ? 2 : 1)) * stride();
  }

  [[nodiscard]] Form form(int dimensions) const {
    const auto constants = static_cast<int>(std::count(shared.begin(), shared.end(), true));
    return {.kind = ObjectiveKind::formula,
            .dimensions = dimensions,
            .terms = terms,
            .stride = stride(),
            .constants = constants,
            .observations = static_cast<int>(shared.size()) - constants + (weighted ? 2 : 1),
            .header = header(),
            .modes = 0,
            .loss = Loss::squares};
  }
};

}  // namespace swarmfit::fit
