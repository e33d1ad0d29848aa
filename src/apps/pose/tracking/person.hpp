// What a person keeps from frame to frame, and the smaller problem that is left once it is known.
#pragma once

#include <span>
#include <vector>

#include "apps/pose/setup.hpp"

namespace swarmfit::pose::tracking {

struct Identity {
  std::vector<int> parameters;  // see pose::Parameter; ascending
  std::vector<double> values;
  std::vector<double> covariance;  // line after line
};

// The focal length if it is fitted, and every mode that is no expression.
std::vector<int> shared_parameters(const PoseSetup& setup);

// `setup` with the identity built into its model and camera, so that only expressions are modes.
PoseSetup personal_setup(const PoseSetup& setup, const Identity& identity);

// A record of the personal setup as one of the job's, with all the modes.
std::vector<double> full_record(std::span<const double> record, const Identity& identity);

}  // namespace swarmfit::pose::tracking
