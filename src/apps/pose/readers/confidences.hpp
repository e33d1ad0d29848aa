// Confidences that come in an array of their own.
#pragma once

#include <memory>

#include "apps/pose/landmarks.hpp"
#include "formats/npy_file.hpp"

namespace swarmfit::pose::readers {

// The array has a number for each landmark: of each face, or of all alike. It replaces the source's
// own confidences. Throws InputError.
std::unique_ptr<LandmarkSource> with_confidences(std::unique_ptr<LandmarkSource> source,
                                                 formats::NpyFile confidences);

}  // namespace swarmfit::pose::readers
