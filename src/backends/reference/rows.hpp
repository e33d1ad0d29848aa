// The search of rows in plain scalar C++, one task after another.
#pragma once

#include "backends/row_backend.hpp"

namespace swarmfit::backends::reference {

std::unique_ptr<RowBackend> make_row_backend(const MeritProblem& problem);

}  // namespace swarmfit::backends::reference
