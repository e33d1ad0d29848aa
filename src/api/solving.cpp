// The public `run` and `minimize`: each solves a job, and keeps its results in memory.
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <utility>

#include "api/callers.hpp"
#include "api/gatherer.hpp"
#include "api/jobs.hpp"
#include "base/stopwatch.hpp"
#include "job/session.hpp"
#include "problem/doubt.hpp"

namespace swarmfit {
namespace {

// A forked child has none of OpenMP's threads, and would wait for them for ever. Ending them before
// the fork lets both processes start new ones. The function is looked up, because PyTorch 2.5 and
// 2.6 load an older OpenMP that lacks it, and we must still start then.
__attribute__((constructor)) void end_threads_before_a_fork() {
  static const auto pause = reinterpret_cast<decltype(&omp_pause_resource_all)>(
      dlsym(RTLD_DEFAULT, "omp_pause_resource_all"));
  if (pause != nullptr) pthread_atfork([] { pause(omp_pause_soft); }, nullptr, nullptr);
}

// A job whose arrays or results are on a GPU runs there, unless it names another device.
std::optional<int> gpu_for_results(Device& device, const Options& options) {
  int index = options.on_gpu ? 0 : -1;
  for (const Setting& setting : options.keys) {
    if (const auto* view = std::get_if<ArrayView>(&setting.value))
      index = std::max(index, view->gpu);
  }
  if (index >= 0 && device.kind == DeviceKind::automatic && !options.model)
    device = {DeviceKind::cuda, index};
  if (!options.on_gpu) return std::nullopt;
  return device.kind == DeviceKind::cuda ? device.index : index;
}

Results results_of(const Table& table, const std::string& device) {
  Results results;
  Gatherer gatherer(results, 0, std::nullopt);
  gatherer.begin(table);
  gatherer.write(table);
  gatherer.finish();
  results.device = device;
  return results;
}

Results solve_job(job::Job job, const Options& options, const Stopwatch& watch) {
  const bool is_batch = job.kind->is_batch();
  std::atomic<bool> stops = false;
  double share_done = 0;
  const auto tell = [&](const Update& update) {
    if (!stops && options.progress) stops = !options.progress(update);
  };
  runtime::Observer observer;
  observer.interrupt = &stops;
  observer.warn = options.warn ? options.warn : [](const std::string&) {};
  if (options.progress || options.is_cancelled) {
    observer.progress = [&](double share) {
      share_done = share;
      if (!stops && options.is_cancelled) stops = options.is_cancelled();
      if (is_batch) tell({.share_done = share, .x = {}});
    };
  }
  if (options.progress && !is_batch) {
    observer.trace = [&](const runtime::Step& step) {
      tell({share_done, step.iteration, step.evaluations, step.cost, step.x});
    };
  }

  const std::optional<int> gpu = gpu_for_results(job.settings.device, options);
  Results results;
  search::Outcome outcome;
  {
    job::Session session(std::move(job), {options.checkpoint, options.resume}, nullptr,
                         observer.warn);
    Gatherer gatherer(results, session.known_rows(), gpu);
    outcome = session.solve(gatherer, observer);
    gatherer.finish();
    if (!outcome.interrupted) session.conclude();
  }
  if (outcome.history) {
    results.history = [table = outcome.history, device = outcome.device] {
      return results_of(table(), device);
    };
  }
  results.device = std::move(outcome.device);
  results.interrupted = outcome.interrupted;
  results.parameters = std::move(outcome.parameters);
  results.failure = std::move(outcome.failure);
  results.shape = std::move(outcome.shape);
  outcome.timing.total_ms = watch.milliseconds();
  for (const auto& [name, phase] : kTimingNames) results.timing[name] = outcome.timing.*phase;
  return results;
}

job::BlackBox box_for(const Options& options) {
  if (options.on_gpu) throw InputError("options: on_gpu is not for a black box");
  if (options.workers < (options.caller ? 0 : 1))
    throw InputError("options: workers must be 1 or more");
  job::BlackBox box;
  box.caller = options.caller;
  box.workers = options.workers;
  box.can_be_ended = options.caller && options.workers > 0;
  box.history = options.history;
  return box;
}

// The exception waits until the history and the checkpoint are written.
Results or_thrown(Results results, const Thrown& thrown) {
  if (results.failure.empty()) return results;
  if (*thrown) std::rethrow_exception(*thrown);
  throw InputError(results.failure);
}

// The cell's index in `texts` or in `numbers`.
std::size_t place_of(const Results& results, std::size_t row, std::string_view column,
                     bool is_text) {
  if (row >= results.rows)
    throw std::out_of_range("the results have no row " + std::to_string(row));
  std::size_t width = 0;
  std::optional<std::size_t> place;
  for (std::size_t i = 0; i < results.columns.size(); ++i) {
    if (results.is_text[i] != is_text) continue;
    if (results.columns[i] == column) place = width;
    ++width;
  }
  if (place) return row * width + *place;
  throw std::out_of_range(std::string(is_text ? "no column of texts" : "no column of numbers") +
                          " is called " + std::string(column));
}

}  // namespace

std::string version() { return SWARMFIT_VERSION; }

double Results::number(std::size_t row, std::string_view column) const {
  return numbers.at(place_of(*this, row, column, false));
}

const std::string& Results::text(std::size_t row, std::string_view column) const {
  return texts.at(place_of(*this, row, column, true));
}

std::string explain_doubt(std::string_view word) { return std::string(explain(doubt_named(word))); }

Results run(const Options& options) { return run_file({}, options); }

Results run_file(const std::filesystem::path& job, const Options& options) {
  const Stopwatch watch;
  if (!options.function && !options.caller) {
    if (!options.history.empty() || !options.bounds.empty() || options.workers != 1) {
      throw InputError("options: bounds, workers and history need a function or a caller");
    }
    return solve_job(job_of(job, options), options, watch);
  }
  if (options.function && options.caller)
    throw InputError("options: give either function or caller");
  const Thrown thrown = std::make_shared<std::exception_ptr>();
  job::BlackBox box = box_for(options);
  if (options.function)
    box.caller = function_caller(std::cref(options.function), options.workers, thrown);
  if (!options.bounds.empty()) box = with_bounds(std::move(box), options.bounds);
  Results results = solve_job(job_of(job, options.keys, box), options, watch);
  return options.function ? or_thrown(std::move(results), thrown) : results;
}

Minimum minimize(const Function& function, const std::vector<Bounds>& bounds,
                 const Options& options) {
  return function.search(bounds, options, /*maximize=*/false);
}

Minimum maximize(const Function& function, const std::vector<Bounds>& bounds,
                 const Options& options) {
  return function.search(bounds, options, /*maximize=*/true);
}

Minimum Function::search(const std::vector<Bounds>& bounds, const Options& options,
                         bool maximize) const {
  const Stopwatch watch;
  const Thrown thrown = std::make_shared<std::exception_ptr>();
  job::BlackBox box = with_bounds(box_for(options), bounds);
  if (of_batch_ && options.workers > 1)
    throw InputError("options: workers needs a function of one point");
  if (options.workers == 1) box.workers = 0;
  box.on_gpu = on_gpu_;
  // The function is passed by reference, since copies of a mutable one would each have their own
  // state.
  box.caller = of_batch_ ? batch_caller(std::cref(of_batch_), thrown)
                         : function_caller(std::cref(of_point_), options.workers, thrown);
  const Results row = or_thrown(
      solve_job(job_of({}, options.keys, box, maximize ? "maximize" : "minimize"), options, watch),
      thrown);
  std::vector<double> x;
  for (std::size_t i = 0, place = 0; i < row.columns.size(); place += row.is_text[i++] ? 0 : 1) {
    if (row.columns[i].starts_with("x[")) x.push_back(row.numbers[place]);
  }
  return {row,
          std::move(x),
          row.number(0, "cost"),
          row.text(0, "status"),
          row.text(0, "stop"),
          static_cast<std::int64_t>(row.number(0, "iterations")),
          static_cast<std::int64_t>(row.number(0, "evaluations")),
          static_cast<int>(row.number(0, "searches")),
          static_cast<int>(row.number(0, "agreeing")),
          row.text(0, "doubt"),
          row.history};
}

}  // namespace swarmfit
