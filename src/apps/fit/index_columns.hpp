// Checks the columns that a formula uses as indices, as in scale[gel].
#pragma once

#include "apps/fit/dataset.hpp"

namespace swarmfit::fit {

// Throws InputError unless each index is a whole number within its vector at every point.
void check_indices(const Model& model, const Dataset& dataset);

}  // namespace swarmfit::fit
