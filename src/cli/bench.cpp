// `swarmfit bench`: times a job, and writes what was found.
#include <cmath>

#include "base/text.hpp"
#include "bench/benchmark.hpp"
#include "bench/writers.hpp"
#include "cli/commands.hpp"
#include "formats/output_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::cli {
namespace {

// Opened before the work, so that a bad name costs no time.
std::unique_ptr<formats::OutputFile> open_output(const std::filesystem::path& path,
                                                 const std::string& extension,
                                                 const job::Job& job) {
  if (path.empty()) return nullptr;
  if (lowercase(path.extension().string()) != extension && !formats::OutputFile::is_stream(path)) {
    throw InputError("cannot write " + path.string() + ": the name must end in " + extension);
  }
  return std::make_unique<formats::OutputFile>(path, job::input_files(job));
}

void finish(formats::OutputFile& file, const std::string& text, bool interrupted,
            Terminal& terminal) {
  file.write(text);
  const std::filesystem::path written = interrupted ? file.commit_partial() : file.commit();
  if (written != "-") terminal.warn("written to " + written.string());
}

}  // namespace

ExitCode benchmark(const job::Job& job, const BenchFlags& flags) {
  if (flags.options.rows && !job.kind->is_batch()) {
    throw InputError("--rows: a function is one row; resize it with --set swarm.particles=N");
  }
  if (std::isnan(flags.options.seconds)) throw InputError("--seconds: nan is not a time");
  Terminal terminal(flags.quiet);
  runtime::Observer observer;
  observer.interrupt = &catch_interrupts();
  observer.warn = [&](const std::string& message) { terminal.warn(message); };
  const job::ThreadCount threads(job.settings.threads);

  const bench::Workload workload(job, observer);
  require_distinct({flags.json, flags.html});
  const auto json = open_output(flags.json, ".json", job);
  const auto html = open_output(flags.html, ".html", job);
  const bench::Findings findings = bench::run_benchmark(workload, flags.options, observer);

  const bool interrupted = findings.interrupted;
  if (flags.json != "-" && flags.html != "-") print(bench::to_text(findings));
  if (json) finish(*json, bench::to_json(findings, SWARMFIT_VERSION), interrupted, terminal);
  if (html) finish(*html, bench::to_html(findings, SWARMFIT_VERSION), interrupted, terminal);
  if (interrupted) {
    terminal.warn("interrupted");
    return kInterrupted;
  }
  if (findings.failures.empty()) return kDone;
  const bench::Failure& failure = findings.failures.front();
  throw MachineError(failure.name + " failed: " + failure.reason);
}

}  // namespace swarmfit::cli
