// Reads a camera's calibration. Both functions throw InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "apps/pose/options.hpp"
#include "formats/broken_rows.hpp"

namespace swarmfit::pose::readers {

Calibration read_calibration(const std::filesystem::path& file, const formats::Warn& warn = {});

// From the job's own keys. The matrix comes row by row.
Calibration make_calibration(const std::vector<double>& matrix,
                             const std::vector<double>& distortion, std::optional<bool> is_fisheye,
                             const formats::Warn& warn);

}  // namespace swarmfit::pose::readers
