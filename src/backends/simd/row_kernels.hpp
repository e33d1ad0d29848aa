// The entry point of the search of rows, for the table of kernels of the same instruction set.
#pragma once

#include "backends/simd/kernels.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

void search_rows(const RowsJob& job);

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
