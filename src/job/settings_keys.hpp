// The keys that say how to solve, whatever the problem. Each is bound to the variable for its
// value.
#pragma once

#include <vector>

#include "job/fields.hpp"
#include "problem/settings.hpp"

namespace swarmfit::job {

std::vector<Field> top_fields(Settings& settings);
Field swarm_section(SwarmSettings& swarm);
Field stop_section(StopSettings& stop);
// Refuses keys that do not go together.
void check_swarm(const SwarmSettings& swarm, const Node& root);

}  // namespace swarmfit::job
