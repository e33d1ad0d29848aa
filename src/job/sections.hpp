// The sections of a job, bound to the variables that hold their values. Once a section is read,
// its check refuses keys that do not go together.
#pragma once

#include <vector>

#include "job/fields.hpp"
#include "job/job.hpp"

namespace swarmfit::job {

std::vector<Field> top_fields(Settings& settings);
Field swarm_section(SwarmSettings& swarm);
Field stop_section(StopSettings& stop);
void check_swarm(const SwarmSettings& swarm, const Node& root);

Field pose_section(PoseJob& pose);
void check_pose(const PoseJob& pose, const Node& section);

// `minimize` and `maximize` take one of these two sets of keys.
std::vector<Field> function_fields(FunctionJob& job);
void check_function(const FunctionJob& job, const Node& section);
std::vector<Field> formula_fields(formula::FormulaProblem& problem);
void check_formula(const Node& section);

Field fit_section(FitJob& fit);
void check_fit(const FitJob& fit, const Node& section);

Format<std::vector<formula::Parameter>> parameter_list();

}  // namespace swarmfit::job
