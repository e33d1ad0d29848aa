#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "job/job.hpp"
#include "problem/results.hpp"

namespace swarmfit::formats {

struct RunSummary {
  Timing timing;
  job::Job job;  // resolved
  std::string device;
  std::string version;
  std::size_t rows = 0;
  bool interrupted = false;  // the file becomes NAME.partial.EXT
};

class ResultWriter : public ResultSink {
 public:
  // Returns the file that holds the results, or `-` for stdout. Without this call no file appears.
  virtual std::filesystem::path finish(const RunSummary& summary) = 0;
};

// An empty `output` gives a short table on stdout, `-` gives CSV there; otherwise the extension
// picks CSV or JSON. Throws InputError if the output cannot be written or is one of `inputs`.
std::unique_ptr<ResultWriter> open_results(const std::filesystem::path& output,
                                           const std::vector<std::filesystem::path>& inputs);

inline bool is_error_of(const Column& error, const Column& value) {
  return error.name == value.name + "_sd";
}

// For reading: a standard error with two digits, and the value down to the same place.
struct RoundedEstimate {
  std::string value;
  std::string error;  // starts with the plus-minus sign; empty if there is none
};
RoundedEstimate round_estimate(double value, double sd);

// As it appears in JSON results.
std::string job_to_json(const job::Job& job);

}  // namespace swarmfit::formats
