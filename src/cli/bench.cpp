// `swarmfit bench`: times a job, and writes what was found.
#include <cmath>

#include "base/text.hpp"
#include "bench/benchmark.hpp"
#include "cli/commands.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::cli {

ExitCode benchmark(const job::Job& job, const Outputs& outputs, const bench::Options& options) {
  if (options.rows && !job.kind->is_batch()) {
    throw InputError("--rows: a function is one row; resize it with --set swarm.particles=N");
  }
  if (std::isnan(options.seconds)) throw InputError("--seconds: nan is not a time");
  Terminal terminal(outputs.quiet);
  const runtime::Observer observer = terminal.observe();
  const ThreadCount threads(job.settings.threads);

  const bench::Workload workload(job, observer);
  require_distinct({outputs.results, outputs.report});
  const auto open = [&](const std::filesystem::path& path, const std::string& extension) {
    const bool is_file = !path.empty() && !formats::OutputFile::is_stream(path);
    if (is_file && lowercase(path.extension().string()) != extension) {
      throw InputError("cannot write " + path.string() + ": the name must end in " + extension);
    }
    return open_output(path, job);
  };
  const auto json = open(outputs.results, ".json");
  const auto html = open(outputs.report, ".html");
  const bench::Findings findings = bench::run_benchmark(workload, options, observer);

  const auto finish = [&](formats::OutputFile& file, const std::string& text) {
    file.write(text);
    const std::filesystem::path written = file.commit(findings.interrupted);
    if (written != "-") terminal.warn("written to " + written.string());
  };
  if (outputs.results != "-" && outputs.report != "-") print(bench::to_text(findings));
  if (json) finish(*json, bench::to_json(findings, SWARMFIT_VERSION));
  if (html) finish(*html, bench::to_html(findings, SWARMFIT_VERSION));
  if (findings.interrupted) {
    terminal.warn("interrupted");
    return kInterrupted;
  }
  if (findings.failures.empty()) return kDone;
  const bench::Failure& failure = findings.failures.front();
  throw MachineError(failure.name + " failed: " + failure.reason);
}

}  // namespace swarmfit::cli
