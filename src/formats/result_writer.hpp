// Writes results as CSV, JSON or .npz, or as a short table for a terminal.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "formats/output_file.hpp"
#include "formats/row_text.hpp"

namespace swarmfit::formats {

struct RunSummary {
  Timing timing;
  std::function<std::string()> job_as_json;
  std::string device;
  std::string version;
  std::size_t rows = 0;
  bool interrupted = false;  // the file becomes NAME.partial.EXT
};

class ResultWriter : public ResultSink {
 public:
  ResultWriter(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs)
      : file_(path, inputs) {}

  void flush() { file_.flush(); }

  // Returns the file that holds the results, or `-` for stdout. Without this call no file appears.
  virtual std::filesystem::path finish(const RunSummary& summary) {
    return file_.commit(summary.interrupted);
  }

 protected:
  OutputFile file_;
};

// An empty `output` gives a short table on stdout, `-` gives CSV there; otherwise the extension
// picks CSV, JSON or .npz. Throws InputError if the output cannot be written or is one of `inputs`.
// If `overview` names any columns, the short table has only those, with two decimals.
std::unique_ptr<ResultWriter> open_results(const std::filesystem::path& output,
                                           const std::vector<std::filesystem::path>& inputs,
                                           std::vector<std::string> overview = {});

std::unique_ptr<ResultWriter> open_summary(std::vector<std::string> overview);
std::unique_ptr<ResultWriter> open_npz(const std::filesystem::path& output,
                                       const std::vector<std::filesystem::path>& inputs);

// For people: the standard error has two digits, and the value ends at the same decimal place.
struct RoundedEstimate {
  std::string value;
  std::string error;  // starts with the plus-minus sign; empty if there is none
};
RoundedEstimate round_estimate(double value, double sd);

}  // namespace swarmfit::formats
