// A job: one problem and the settings to solve it with, from a file, flags or the library.
#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "job/identity.hpp"
#include "job/kind.hpp"
#include "job/tree.hpp"
#include "problem/settings.hpp"

namespace swarmfit::job {

struct Job {
  Settings settings;
  std::shared_ptr<JobKind> kind;  // holds the problem, which copies of the job share
  std::filesystem::path file;     // empty if the job was made without one
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::shared_future<std::vector<JobIdentity::Input>> checksums = {};  // see `start_checksums`
};

// The argument of `--set KEY=VALUE`.
Override parse_assignment(std::string_view assignment);

// Paths in the file are relative to the file, paths in overrides to the working directory.
// None of these opens the files that the job names. All throw InputError.
Job read_job(const std::filesystem::path& file, const std::vector<Override>& overrides = {},
             const std::optional<BlackBox>& box = {});
Job make_job(const std::vector<Override>& overrides, std::string origin = "the command line",
             const std::optional<BlackBox>& box = {});

// Opens the job's files, and fills in its defaults. The solver draws into `report`, if there is
// one.
std::unique_ptr<search::Solver> open_job(Job& job, const formats::Warn& warn,
                                         report::RunReport* report = nullptr);

// Every value of a job under its key. Paths are absolute, so it reads back from any folder.
Node job_to_tree(Job job);
std::string job_to_yaml(const Job& job);
std::string job_to_json(const Job& job);

// The job's own file and those that it names. No output may replace one.
std::vector<std::filesystem::path> input_files(const Job& job);

}  // namespace swarmfit::job
