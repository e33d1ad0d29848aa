// Estimates what stays the same through a person's frames: the shape and the focal length.
#pragma once

#include <span>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/tracking/frame.hpp"
#include "apps/pose/tracking/person.hpp"

namespace swarmfit::pose::tracking {

// The one identity that best explains a sample of frames, each of which was fitted by itself.
// Without a trusted frame it is the mean shape.
Identity estimate_identity(const PoseSetup& setup, const Faces& faces,
                           std::span<const FrameFit> sample);

}  // namespace swarmfit::pose::tracking
