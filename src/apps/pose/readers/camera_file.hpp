// Reads a camera's calibration.
#pragma once

#include <filesystem>

#include "apps/pose/options.hpp"

namespace swarmfit::pose::readers {

// A calibration in YAML or JSON, as OpenCV or ROS writes it. Throws InputError.
Calibration read_calibration(const std::filesystem::path& file);

}  // namespace swarmfit::pose::readers
