#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "apps/fit/options.hpp"
#include "apps/fit/readers/curve_file.hpp"
#include "apps/pose/options.hpp"
#include "apps/pose/readers/landmark_file.hpp"
#include "apps/pose/readers/model_source.hpp"
#include "formula/problem.hpp"
#include "problem/black_box.hpp"
#include "problem/settings.hpp"

namespace swarmfit::job {

struct PoseJob {
  std::optional<std::filesystem::path> landmarks;  // empty: the built-in example
  std::optional<formats::MemoryArray> array;       // in place of that file, which is then its name
  std::optional<std::filesystem::path> model;      // empty: the built-in face
  pose::readers::ModelOptions model_options;
  std::optional<std::filesystem::path> camera_file;
  pose::PoseOptions options;
  pose::readers::LandmarkFormat format = pose::readers::LandmarkFormat::automatic;
};

struct FunctionJob {
  ObjectiveKind function = ObjectiveKind::sphere;
  int dimensions = 2;
  bool maximize = false;
};

struct FitJob {
  fit::readers::CurveData data;
  fit::FitOptions options;
};

struct Job {
  Settings settings;
  std::variant<PoseJob, FunctionJob, formula::FormulaProblem, FitJob, BlackBox> problem;
  std::filesystem::path file;  // empty if the job was made without one
};

// A value from the command line or the library. It wins over the job file and over earlier
// overrides.
struct Override {
  std::string key;       // dotted: swarm.particles
  std::string value;     // YAML, unless `literal`
  std::string origin;    // what messages call it: --device
  bool literal = false;  // the value is a path or other text, to be taken as it is
  std::optional<std::vector<std::string>> items = std::nullopt;  // a list of such, in its place
};

// The argument of `--set KEY=VALUE`.
Override parse_assignment(std::string_view assignment);

// Paths in the file are relative to the file, paths in overrides to the working directory.
// None of these opens the files that the job names. All throw InputError.
Job read_job(const std::filesystem::path& file, const std::vector<Override>& overrides = {});
Job make_job(const std::vector<Override>& overrides, std::string origin = "the command line");
// For a problem that no job can state.
Settings make_settings(const std::vector<Override>& overrides);

// Reads back to the same job from any folder: its paths are absolute.
std::string job_to_yaml(const Job& job);

// The job's own file and those that it names: what an output must not replace.
std::vector<std::filesystem::path> input_files(const Job& job);

}  // namespace swarmfit::job
