#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "swarmfit/pose/landmarks.hpp"

namespace swarmfit {

using Warn = std::function<void(const std::string&)>;

// Throws InputError unless the file holds at least one face. `warn` hears of the first few rows
// that cannot be read, on the thread that calls `read`.
std::unique_ptr<LandmarkSource> open_landmarks(const std::filesystem::path& file, Warn warn);

}  // namespace swarmfit
