// The `pose` section of a job, without its file names. Empty values are filled in on resolving.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apps/pose/lens.hpp"
#include "portable/methods/choices.hpp"
#include "portable/models/angles.hpp"
#include "portable/numeric/range.hpp"

namespace swarmfit::pose {

// A focal length below this was probably given in millimetres by mistake.
inline constexpr double kShortestFocalPx = 20;

// What a calibration file holds, in pixels.
struct Calibration : Optics {
  std::string file;
  double width = 0;  // 0 if unknown
  double height = 0;
  double cx = 0;
  double cy = 0;
};

struct Camera {
  double width = 0;  // 0 if unknown
  double height = 0;
  std::optional<Range> focal_px;
  std::optional<double> hfov_deg;
  std::optional<double> cx;
  std::optional<double> cy;
  std::optional<Calibration> calibration;  // in place of the four above
};

enum class PoseSearch : std::uint8_t { automatic, all };

// What five landmarks are. dlib's XML may hold `either`, and their places tell which.
enum class FivePoints : std::uint8_t { usual, dlib, either };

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
  bool live = false;
  bool fitted = false;
  FivePoints five_points = FivePoints::usual;  // follows from the format
  AngleConvention angles = AngleConvention::swarmfit;
  std::array<std::optional<Range>, kPoseBoundNames.size()> bounds;  // empty: unbounded

  [[nodiscard]] bool is_video() const { return track || live; }
};

}  // namespace swarmfit::pose
