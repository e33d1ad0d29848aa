// The commands. Each returns the exit code, or throws InputError or MachineError.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bench/options.hpp"
#include "cli/terminal.hpp"
#include "job/session.hpp"

namespace swarmfit::cli {

struct Outputs {
  std::filesystem::path results;
  std::filesystem::path trace;
  std::filesystem::path report;
  job::Saving saving;
  bool quiet = false;
};

struct BenchFlags {
  bench::Options options;
  std::filesystem::path json;
  std::filesystem::path html;
  bool quiet = false;
};

// Under mpirun, only the leader calls it.
ExitCode run(job::Job job, const Outputs& outputs, runtime::Communicator* communicator);
ExitCode benchmark(const job::Job& job, const BenchFlags& flags);
ExitCode check(job::Job job);
ExitCode init(const std::string& name);
ExitCode devices();

// Throws InputError if two of them are the same file.
void require_distinct(const std::vector<std::filesystem::path>& outputs);

}  // namespace swarmfit::cli
