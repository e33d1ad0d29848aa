#pragma once

#include <span>

#include "swarmfit/math/objective.hpp"

namespace swarmfit {

// A test function times `sign`, in double precision, and its exact gradient unless that span is
// empty.
double evaluate_function(const Form& form, double sign, std::span<const double> x,
                         std::span<double> gradient);

}  // namespace swarmfit
