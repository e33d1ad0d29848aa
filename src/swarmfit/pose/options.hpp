// The `pose` section of a job, without its file names. Empty values are filled in on resolving.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "swarmfit/math/choices.hpp"

namespace swarmfit {

// `min == max` fixes a parameter.
struct Range {
  double min = 0;
  double max = 0;
};

struct Camera {
  double width = 0;  // 0 if unknown
  double height = 0;
  std::optional<Range> focal_px;
  std::optional<double> hfov_deg;
  std::optional<double> cx;
  std::optional<double> cy;
};

enum class PoseSearch : std::uint8_t { automatic, all };

inline constexpr std::array<std::string_view, 6> kPoseBoundNames{
    "tx_mm", "ty_mm", "tz_mm", "yaw_deg", "pitch_deg", "roll_deg"};

struct PoseOptions {
  Camera camera;
  PoseSearch search = PoseSearch::automatic;
  std::optional<int> shape;
  std::optional<double> noise_px;  // stays empty for `auto`: estimated for each face
  bool shape_prior = true;
  Loss loss = Loss::cauchy;
  bool normalized = false;
  bool mirrored = false;
  bool track = false;
  std::array<std::optional<Range>, kPoseBoundNames.size()> bounds;  // empty: unbounded
};

}  // namespace swarmfit
