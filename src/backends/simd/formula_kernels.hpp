// The bytecode machine's entry points, for the kernels of the same instruction set.
#pragma once

#include "backends/simd/kernels.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

void formula_costs(const formula::Code& code, const PackOfPoints<float>& points, float* costs);
void formula_costs(const formula::Code& code, const PackOfPoints<double>& points, double* costs);

double fit_lines(const DataJob& job, double* normal, double* lines, int pitch);

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
