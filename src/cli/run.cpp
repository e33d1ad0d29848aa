#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "cli/commands.hpp"
#include "swarmfit/core/error.hpp"
#include "swarmfit/io/output_file.hpp"
#include "swarmfit/io/result_writer.hpp"

namespace swarmfit::cli {
namespace {

// Takes the progress bar off the screen before results reach it.
class ClearingSink final : public ResultSink {
 public:
  ClearingSink(ResultSink& sink, Terminal* terminal) : sink_(sink), terminal_(terminal) {}

  void begin(const std::vector<Column>& columns) override { sink_.begin(columns); }
  void write(const ResultRows& rows) override {
    if (terminal_ != nullptr) terminal_->clear();
    sink_.write(rows);
  }

 private:
  ResultSink& sink_;
  Terminal* terminal_;
};

void start_trace(OutputFile& trace, Observer& observer, Terminal& terminal) {
  trace.write("iteration,best_cost,elapsed_ms\n");
  observer.trace = [&trace](std::int64_t iteration, double cost, double elapsed_ms) {
    trace.write(fmt::format("{},{},{}\n", iteration, cost, elapsed_ms));
  };
  terminal.warn("--trace times each iteration by itself, which slows the search");
}

}  // namespace

ExitCode run(Job job, const Outputs& outputs) {
  const Stopwatch watch;
  Terminal terminal(outputs.quiet);
  Observer observer;
  observer.interrupt = &catch_interrupts();
  observer.warn = [&](const std::string& message) { terminal.warn(message); };
  observer.progress = [&](double share) { terminal.show_progress(share); };

  const std::unique_ptr<Solver> solver = open_job(job, observer.warn);
  require_distinct({outputs.results, outputs.trace});
  const std::unique_ptr<ResultWriter> writer = open_results(outputs.results, input_files(job));
  std::optional<OutputFile> trace;
  if (!outputs.trace.empty()) {
    start_trace(trace.emplace(outputs.trace, input_files(job)), observer, terminal);
  }

  ClearingSink sink(*writer, outputs.results == "-" ? &terminal : nullptr);
  Outcome outcome = solver->solve(sink, observer);
  terminal.clear();
  outcome.timing.total_ms = watch.milliseconds();
  const std::filesystem::path written = writer->finish({.timing = outcome.timing,
                                                        .job = job,
                                                        .device = outcome.device,
                                                        .version = SWARMFIT_VERSION,
                                                        .rows = outcome.rows,
                                                        .interrupted = outcome.interrupted});
  if (trace) outcome.interrupted ? trace->commit_partial() : trace->commit();

  if (outcome.interrupted) {
    terminal.warn(written == "-" ? "interrupted"
                                 : "interrupted; what was finished is in " + written.string());
    return kInterrupted;
  }
  if (written != "-") {
    terminal.warn(fmt::format("{} row{} in {:.3f} s on {}, written to {}", outcome.rows,
                              outcome.rows == 1 ? "" : "s", outcome.timing.total_ms / 1e3,
                              outcome.device, written.string()));
  }
  if (outcome.unsolved == 0) return kDone;
  terminal.warn(fmt::format("{} of {} rows could not be solved; see their status", outcome.unsolved,
                            outcome.rows));
  return kRowsUnsolved;
}

void require_distinct(const std::vector<std::filesystem::path>& outputs) {
  std::vector<std::filesystem::path> seen;
  for (const std::filesystem::path& output : outputs) {
    if (output.empty() || (output != "-" && OutputFile::is_stream(output))) continue;
    std::error_code unreadable;  // opening the file will say so
    const auto name =
        std::filesystem::weakly_canonical(std::filesystem::absolute(output), unreadable);
    if (!unreadable && std::ranges::find(seen, name) != seen.end()) {
      throw InputError(output.string() + ": two outputs cannot share it");
    }
    seen.push_back(name);
  }
}

}  // namespace swarmfit::cli
