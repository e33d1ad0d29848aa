// Names the likely cause when a whole file follows another convention than the job says.
#pragma once

#include <string>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"

namespace swarmfit::pose {

// Throws InputError if pixels were given for shares of the image, or the reverse.
void check_units(const Faces& sample, bool normalized, const std::string& file);

// What the user should hear of a camera that is not simply the `stated` one.
std::vector<std::string> camera_assumptions(const Camera& stated, const PoseSetup& setup,
                                            const Faces& sample, const std::string& file);

// Refits faces that fitted poorly under each common mix-up. Empty if none of them helps.
std::string explain_poor_fits(const PoseSetup& setup, const Faces& poor);

}  // namespace swarmfit::pose
