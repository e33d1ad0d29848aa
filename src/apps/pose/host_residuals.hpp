// One face's residuals in the scalar code of the reference, with the memory that they work in.
#pragma once

#include <span>
#include <vector>

#include "apps/pose/setup.hpp"
#include "backends/reference/team.hpp"

namespace swarmfit::pose {

struct HostResiduals {
  using Team = backends::reference::Team;

  HostResiduals(const PoseSetup& setup, const Polish& polish, std::span<const double> row)
      : scratch(Residuals<Team>::scratch_size(setup.problem.form)),
        residuals(team, setup.problem.form, polish, setup.problem.constants.data(), row.data(),
                  scratch.data()) {}

  Team team;
  std::vector<double> scratch;
  Residuals<Team> residuals;
};

}  // namespace swarmfit::pose
