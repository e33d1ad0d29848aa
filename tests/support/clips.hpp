// Generated video: one random identity that talks and moves, seen by `scene_camera`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "tests/support/solving.hpp"

namespace swarmfit::test {

struct ClipOptions {
  std::function<pose::TruePose(double frame)> motion;
  std::size_t frames = 60;
  std::uint64_t seed = 1;
  double noise_px = 1.5;
};

// The value of the model's first mode. The others are drawn once.
double jaw_opening(double frame);

// x0, y0, x1, y1, ... of a model with a value for each mode.
std::vector<double> project(const pose::Model& model, const std::vector<double>& shape,
                            const pose::TruePose& pose);

pose::Scene generate_clip(const pose::Model& model, const ClipOptions& options);

}  // namespace swarmfit::test
