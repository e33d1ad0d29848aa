// `swarmfit run` and `swarmfit pose`: solves a job, and writes its outputs.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <utility>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/ranks.hpp"
#include "formats/result_writer.hpp"
#include "report/run_report.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::cli {
namespace {

// Passes results to the writer and the report. If they go to the screen, it first clears the
// progress bar.
class Destinations final : public ResultSink {
 public:
  Destinations(formats::ResultWriter& writer, Terminal* terminal, report::RunReport* report,
               bool is_live)
      : writer_(writer), terminal_(terminal), report_(report), is_live_(is_live) {}

  void begin(const Table& no_rows) override { writer_.begin(no_rows); }

  void write(const Table& block) override {
    if (terminal_ != nullptr) terminal_->clear();
    writer_.write(block);
    if (is_live_) writer_.flush();
    if (block.rows() == 1) doubts.add(block);
    if (report_ != nullptr) report_->add_rows(block);
  }

  [[nodiscard]] RowFormat row_format() const override { return writer_.row_format(); }

  DoubtTally doubts;  // for one problem, since a batch sums up its own

 private:
  formats::ResultWriter& writer_;
  Terminal* terminal_;
  report::RunReport* report_;
  bool is_live_;
};

ExitCode sum_up(const search::Outcome& outcome, const std::filesystem::path& written,
                Terminal& terminal) {
  if (written != "-") {
    terminal.warn(fmt::format("{} in {:.3f} s on {}, written to {}", counted(outcome.rows, "row"),
                              outcome.timing.total_ms / 1e3, outcome.device, written.string()));
  }
  if (outcome.unsolved == 0) return kDone;
  terminal.warn(fmt::format("{} of {} rows could not be solved; see their status", outcome.unsolved,
                            outcome.rows));
  return kRowsUnsolved;
}

ExitCode tell_of_interruption(const search::Outcome& outcome, const Outputs& outputs,
                              const std::filesystem::path& written, Terminal& terminal) {
  terminal.warn(written == "-" ? "interrupted"
                               : "interrupted; what was finished is in " + written.string());
  if (!outputs.saving.checkpoint.empty()) terminal.warn("add --resume to go on from there");
  if (!outcome.failure.empty()) throw MachineError(outcome.failure);
  return kInterrupted;
}

}  // namespace

ExitCode run(job::Job job, const Outputs& outputs, runtime::Communicator* communicator) {
  const Stopwatch watch;
  Terminal terminal(outputs.quiet);
  runtime::Observer observer = terminal.observe();
  report::RunReport report;

  if (const std::string warning = other_launcher_warning(); !warning.empty())
    terminal.warn(warning);
  require_distinct({outputs.results.empty() && outputs.curves == "-" ? "-" : outputs.results,
                    outputs.trace, outputs.report, outputs.curves, outputs.history,
                    outputs.saving.checkpoint});
  if (!outputs.curves.empty() && !job.kind->has_curves()) {
    throw InputError("--curves: only a fit has curves");
  }
  // This refuses a history that would replace the job's own file.
  std::ignore = open_output(outputs.history, job);
  job::Session session(std::move(job), outputs.saving, communicator, observer.warn,
                       outputs.report.empty() ? nullptr : &report);
  job = session.job();

  // The short table for a terminal would come only at the end.
  const bool is_live = job.kind->is_live();
  const std::filesystem::path results = is_live && outputs.results.empty() ? "-" : outputs.results;
  const std::unique_ptr<formats::ResultWriter> writer =
      formats::open_results(results, job::input_files(job), job.kind->overview_columns());
  const std::unique_ptr<formats::ResultWriter> curves =
      outputs.curves.empty() ? nullptr
                             : formats::open_results(outputs.curves, job::input_files(job));
  if (curves) session.write_curves_to(*curves);
  auto trace = open_output(outputs.trace, job);
  const auto page = open_output(outputs.report, job);
  if (trace) {
    trace->write("iteration,best_cost,elapsed_ms\n");
    terminal.warn("--trace times each iteration by itself, which slows the search");
  }
  std::exception_ptr trace_failure;
  if (trace || page) {
    // A report's chart is not worth a run on one thread.
    constexpr std::int64_t kChartedIterations = 2000;
    if (!trace) observer.traced_iterations = kChartedIterations;
    observer.trace = [&](const runtime::Step& step) {
      if (step.is_polish) return;
      if (trace) {
        const std::string cell = std::isnan(step.cost) ? "" : fmt::to_string(step.cost);
        try {
          trace->write(fmt::format("{},{},{}\n", step.iteration, cell, step.elapsed_ms));
        } catch (const MachineError&) {
          // The result is worth more than its trace, whose removal also makes room for it.
          trace_failure = std::current_exception();
          trace.reset();
        }
      }
      report.add_iteration(static_cast<double>(step.iteration), step.cost);
    };
  }

  Destinations sink(*writer, results == "-" ? &terminal : nullptr, page ? &report : nullptr,
                    is_live);
  search::Outcome outcome = session.solve(sink, observer);
  terminal.clear();
  outcome.timing.total_ms = watch.milliseconds();
  const formats::RunSummary summary{.timing = outcome.timing,
                                    .job_as_json = [&] { return job::job_to_json(job); },
                                    .device = outcome.device,
                                    .version = SWARMFIT_VERSION,
                                    .rows = outcome.rows,
                                    .interrupted = outcome.interrupted};
  const std::filesystem::path written = writer->finish(summary);
  if (curves) curves->finish(summary);
  if (page) page->write(report.page(summary, job::job_to_yaml(job)));
  if (page) page->commit(outcome.interrupted);
  if (trace) trace->commit(outcome.interrupted);
  if (trace_failure) std::rethrow_exception(trace_failure);

  if (outcome.interrupted) return tell_of_interruption(outcome, outputs, written, terminal);
  session.conclude();
  if (const std::string doubt = sink.doubts.warning(); !job.kind->is_batch() && !doubt.empty()) {
    terminal.warn(doubt);
  }
  return sum_up(outcome, written, terminal);
}

void require_distinct(const std::vector<std::filesystem::path>& outputs) {
  std::vector<std::filesystem::path> seen;
  for (const std::filesystem::path& output : outputs) {
    if (output.empty() || (output != "-" && formats::OutputFile::is_stream(output))) continue;
    std::error_code unreadable;  // opening the file will say so
    const auto name =
        std::filesystem::weakly_canonical(std::filesystem::absolute(output), unreadable);
    if (!unreadable && std::ranges::find(seen, name) != seen.end()) {
      throw InputError(output.string() + ": two outputs cannot share it");
    }
    seen.push_back(name);
  }
}

std::unique_ptr<formats::OutputFile> open_output(const std::filesystem::path& path,
                                                 const job::Job& job) {
  if (path.empty()) return nullptr;
  return std::make_unique<formats::OutputFile>(path, job::input_files(job));
}

}  // namespace swarmfit::cli
