// Where a curve's points lie in a back end's tables: see Form.
#pragma once

#include <algorithm>
#include <vector>

#include "portable/models/fit_packing.hpp"
#include "portable/models/objective.hpp"
#include "problem/settings.hpp"

namespace swarmfit::fit {

// For each observable, a row has a line of y, and one of weights if it needs them. Then it has one
// for each variable that the curves do not share. Padding repeats a real point, with no weight.
struct Layout {
  int terms = 0;
  bool weighted = false;
  std::vector<bool> shared;  // for each variable
  Precision precision = Precision::float64;
  int held = 0;  // the coordinates that a search may hold
  int observables = 1;
  bool packs_gaps = false;  // as points with no weight
  // For each of a curve's constants, NaN or the value that replaces it in all curves.
  std::vector<double> common = {};  // NOLINT(readability-redundant-member-init): it may be left out
  // Whether the header ends with the curve's length, and the weight of its constraints in a swarm.
  bool has_tail = false;
  bool has_order = false;  // a last line lists the points by time, for differential equations

  // Whole vectors of the widest kind.
  [[nodiscard]] int stride() const { return (terms + 7) / 8 * 8; }
  [[nodiscard]] int constant_offset(int slot) const { return kHeader + held + slot; }
  [[nodiscard]] int length_offset() const {
    return constant_offset(static_cast<int>(common.size()));
  }
  [[nodiscard]] int penalty_offset() const { return length_offset() + 1; }
  [[nodiscard]] int header() const { return (length_offset() + (has_tail ? 2 : 0) + 3) / 4 * 4; }
  [[nodiscard]] RowShape shape() const { return {header(), stride(), weighted}; }
  [[nodiscard]] int y_offset(int k) const { return header() + k * (weighted ? 2 : 1) * stride(); }
  [[nodiscard]] int weight_offset(int k) const { return y_offset(k) + stride(); }

  // In the constants if it is shared, and else in the row.
  [[nodiscard]] int variable_offset(int variable) const {
    const auto alike = static_cast<int>(
        std::count(shared.begin(), shared.begin() + variable, static_cast<bool>(shared[variable])));
    return (shared[variable] ? 0 : y_offset(observables)) + alike * stride();
  }

  [[nodiscard]] int order_offset() const { return row_size() - stride(); }

  [[nodiscard]] Form form(int dimensions) const {
    const auto constants = static_cast<int>(std::count(shared.begin(), shared.end(), true));
    return {.kind = ObjectiveKind::formula,
            .dimensions = dimensions,
            .terms = terms,
            .stride = stride(),
            .constants = constants,
            .observations = static_cast<int>(shared.size()) - constants +
                            observables * (weighted ? 2 : 1) + (has_order ? 1 : 0),
            .header = header(),
            .modes = 0,
            .loss = Loss::squares};
  }
  [[nodiscard]] int row_size() const { return form(1).row_size(); }
};

}  // namespace swarmfit::fit
