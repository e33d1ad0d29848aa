// Checks the columns that a formula uses as indices, as in scale[gel].
#pragma once

#include <string>
#include <vector>

#include "apps/fit/samples.hpp"
#include "formula/program.hpp"

namespace swarmfit::fit {

struct ColumnIndex {
  // `index` is a formula of the model's variables, which it loads from the row.
  ColumnIndex(formula::Expr index, int size);

  formula::Program program;
  int size;                    // of the vector that it indexes
  std::vector<int> variables;  // those that it reads
};

// Throws InputError unless the index is a whole number within its vector at every point. `names`
// are those of the model's variables.
void check_index(const ColumnIndex& index, const Samples& samples,
                 const std::vector<std::string>& names, const std::string& origin);

}  // namespace swarmfit::fit
