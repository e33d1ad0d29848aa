// For jobs whose searches are not those that the keys below `swarm` describe.
#pragma once

#include <string_view>
#include <utility>

#include "apps/refuse.hpp"
#include "problem/settings.hpp"

namespace swarmfit::minimization {

// `with` names the key that makes it such a job. Throws InputError.
inline void refuse_swarm_keys(const Settings& settings, std::string_view with) {
  const SwarmSettings& swarm = settings.swarm;
  const auto forbid = [&](bool is_given, const char* key, const char* cause) {
    if (is_given) refuse(key, "with {}, {}; leave it out", with, cause);
  };
  for (const auto& [is_given, key] :
       {std::pair{swarm.strategy == Strategy::plain, "swarm.strategy"},
        {swarm.particles.has_value(), "swarm.particles"},
        {swarm.iterations.has_value(), "swarm.iterations"},
        {swarm.rule.has_value(), "swarm.rule"},
        {swarm.inertia.has_value(), "swarm.inertia"},
        {swarm.cognitive.has_value(), "swarm.cognitive"},
        {swarm.social.has_value(), "swarm.social"},
        {swarm.max_velocity.has_value(), "swarm.max_velocity"},
        {swarm.topology.has_value(), "swarm.topology"},
        {swarm.boundary.has_value(), "swarm.boundary"}}) {
    forbid(is_given, key, "the search is by descents, and no particle swarm flies");
  }
  forbid(!settings.polish.value_or(true), "polish", "every search is a polish");
  forbid(settings.precision == Precision::float32, "precision", "the search is in float64");
}

}  // namespace swarmfit::minimization
