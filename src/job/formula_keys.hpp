// How formulas and their parameters are written in a job. What they mean is for a solver to check.
#pragma once

#include <optional>
#include <vector>

#include "formula/problem.hpp"
#include "job/fields.hpp"

namespace swarmfit::job {

// Whether it is infinity or NaN, as YAML, Python or C writes them.
bool spells_no_finite_number(std::string_view text);

// A number, or a formula without names such as 2*pi.
Format<double> constant_number();
Format<double> tolerance();
// The section `ode`, which is printed only if it is given.
Field ode_keys(ode::Options& options);
Format<formula::Formula> formula_text();
// Leaving the value out gives none. No word can stand for that, since a column may have any name.
Format<std::optional<formula::Formula>> formula_if_any();
Format<std::vector<formula::Parameter>> parameter_list();
// For a black box, whose listed values may be names.
Format<std::vector<formula::Parameter>> black_box_parameter_list();
// For a fit, whose bounds and starts may name columns.
Format<std::vector<formula::Parameter>> curve_parameter_list();

}  // namespace swarmfit::job
