// The commands. Each returns the exit code, or throws InputError or MachineError.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "cli/terminal.hpp"
#include "swarmfit/bench/options.hpp"
#include "swarmfit/fit/solver.hpp"
#include "swarmfit/io/job.hpp"
#include "swarmfit/io/landmark_file.hpp"
#include "swarmfit/pose/model.hpp"
#include "swarmfit/pose/solver.hpp"

namespace swarmfit::cli {

struct Outputs {
  std::filesystem::path results;
  std::filesystem::path trace;
  std::filesystem::path report;
  bool quiet = false;
};

struct BenchFlags {
  bench::Options options;
  std::filesystem::path json;
  std::filesystem::path html;
  bool quiet = false;
};

// Who is told of each block of results, along with its data.
struct Listeners {
  FitListener faces;
  CurveListener curves;
};

ExitCode run(Job job, const Outputs& outputs);
ExitCode benchmark(const Job& job, const BenchFlags& flags);
ExitCode check(Job job);
ExitCode init(const std::string& kind);
ExitCode devices();

// Throws InputError if two of them are the same file.
void require_distinct(const std::vector<std::filesystem::path>& outputs);

// Reads the calibration file, and fills in what a mesh leaves open.
void complete_pose_job(PoseJob& job, const Warn& warn);
Model open_model(const PoseJob& job);
std::unique_ptr<LandmarkSource> open_source(const PoseJob& job, const Warn& warn);
std::unique_ptr<CurveSource> open_source(const FitJob& job, const Warn& warn);
// Opens the job's files, and fills in its defaults.
std::unique_ptr<Solver> open_job(Job& job, const Warn& warn, const Listeners& listeners = {});

}  // namespace swarmfit::cli
