// The series of searches for one point, under either strategy.
#pragma once

#include <cstdint>

#include "apps/minimize/landscape.hpp"
#include "apps/minimize/schedule.hpp"
#include "search/solver.hpp"

namespace swarmfit::minimization {

struct PointResult {
  Point best;
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  Stop stop = Stop::running;
  int searches = 0;
  int agreeing = 0;
  search::Outcome outcome;
};

// The observer's trace gets ranks, and points in the swarm's coordinates.
PointResult search_point(const Landscape& landscape, const Settings& settings, const Plan& plan,
                         const StrategyParts& parts, const search::Observer& observer);

// For the ranks that do not lead.
void assist_point_search(const Landscape& landscape, const Settings& settings, const Plan& plan,
                         runtime::Communicator& communicator);

}  // namespace swarmfit::minimization
