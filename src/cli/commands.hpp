// The commands. Each returns the exit code, or throws InputError or MachineError.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bench/findings.hpp"
#include "cli/terminal.hpp"
#include "formats/output_file.hpp"
#include "job/session.hpp"

namespace swarmfit::cli {

struct Outputs {
  std::filesystem::path results;
  std::filesystem::path trace;
  std::filesystem::path report;
  std::filesystem::path curves;
  std::filesystem::path history;
  job::Saving saving;
  bool quiet = false;
};

// Under mpirun, only the leader calls it.
ExitCode run(job::Job job, const Outputs& outputs, runtime::Communicator* communicator);
ExitCode benchmark(const job::Job& job, const Outputs& outputs, const bench::Options& options);
ExitCode check(job::Job job);
ExitCode init(const std::string& name);
ExitCode devices();

// Throws InputError if two of them are the same file.
void require_distinct(const std::vector<std::filesystem::path>& outputs);

// Null for an empty path. Outputs are opened before the work, so that a bad name costs no time.
std::unique_ptr<formats::OutputFile> open_output(const std::filesystem::path& path,
                                                 const job::Job& job);

}  // namespace swarmfit::cli
