// The keys of a job with several objectives, for a formula and for a black box alike.
#pragma once

#include <vector>

#include "formula/problem.hpp"
#include "job/fields.hpp"
#include "problem/settings.hpp"

namespace swarmfit::front {

// `formula`, which may be empty until `check_keys`.
job::Field formula_key(formula::FormulaProblem& problem);
// `objectives` and `front`. A job without objectives prints neither.
void add_keys(formula::FormulaProblem& problem, std::vector<job::Field>& fields);

// Both throw InputError.
void check_keys(const job::Node& section, const formula::FormulaProblem& problem);
void check_settings(const Settings& settings);

}  // namespace swarmfit::front
