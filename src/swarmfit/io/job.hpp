#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "swarmfit/core/settings.hpp"
#include "swarmfit/pose/options.hpp"

namespace swarmfit {

struct PoseJob {
  std::filesystem::path landmarks;
  std::optional<std::filesystem::path> model;  // empty: the built-in face
  PoseOptions options;
};

struct FunctionJob {
  ObjectiveKind function = ObjectiveKind::sphere;
  int dimensions = 2;
  bool maximize = false;
};

struct Job {
  Settings settings;
  std::variant<PoseJob, FunctionJob> problem;
};

}  // namespace swarmfit
