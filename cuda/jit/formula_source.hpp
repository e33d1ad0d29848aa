// A formula's program as CUDA source. A program holds only operations and numbers, so nothing that
// a user typed can appear in it.
#pragma once

#include <string>

#include "formula/program.hpp"
#include "portable/models/objective.hpp"
#include "problem/plan.hpp"

namespace swarmfit::gpu {

// `Typed<Real>`, an objective as in portable/models/objective.hpp. Its terms are the passes of the
// program's shared stage. All these sources need `ProgramSource::upload` once they are loaded.
std::string objective_source(const formula::Program& program, const Form& form, bool elementwise,
                             Precision precision);

// `Typed<Real>` for a program that spans a curve, as kernels/whole_curve.cuh needs it.
std::string whole_curve_source(const formula::Program& program, const Form& form,
                               Precision precision);

// `TypedLines<Real>`, as kernels/curve_polish.cuh needs it.
std::string lines_source(const formula::Program& program, const Form& form);

}  // namespace swarmfit::gpu
