// The bytecode machine's entry points, for the kernels of the same instruction set.
#pragma once

#include "backends/simd/kernels.hpp"
#include "backends/simd/pack.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

// Adds the program's outputs to `out`, which has a pack for each. The registers are in
// `thread_scratch`, so a caller cannot keep anything there.
void formula_costs(const formula::Code& code, const PackOfPoints<float>& points, float* out);
void formula_costs(const formula::Code& code, const PackOfPoints<double>& points, double* out);

// The same for packs, with a row for each lane.
template <class Real>
SWARMFIT_MATH void run_on_packs(const formula::Code& code, const Pack<Real>* point,
                                const Pack<Real>* row, Pack<Real>* out) {
  formula_costs(code,
                PackOfPoints<Real>{reinterpret_cast<const Real*>(point), Pack<Real>::kLanes,
                                   nullptr, reinterpret_cast<const Real*>(row), true},
                reinterpret_cast<Real*>(out));
}

double fit_lines(const DataJob& job, double* normal, double* lines, int pitch);

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
