// The numbers of a block of results, as the stage that describes its rows writes them.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline models {

// Column after column. NaN is an empty cell.
struct Cells {
  double* first = nullptr;
  long long rows = 0;
  int columns = 0;

  [[nodiscard]] SWARMFIT_MATH double& at(int row, int column) const {
    return first[column * rows + row];
  }

  SWARMFIT_MATH void leave_empty(int row) const {
    for (int column = 0; column < columns; ++column) at(row, column) = not_a_number();
  }
};

}  // namespace swarmfit::inline models
