#include "apps/fit/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "apps/fit/analysis/curve_points.hpp"
#include "apps/fit/chunk.hpp"
#include "apps/fit/result_table.hpp"
#include "apps/fit/shared/solver.hpp"
#include "backends/devices.hpp"
#include "base/text.hpp"
#include "runtime/pipeline.hpp"

namespace swarmfit::fit {
namespace {

constexpr std::size_t kExplainedCurves = 5;

// With fewer curves, each takes many searches, which the threads share better than the curves.
constexpr std::size_t kFewestCurvesForWorkers = 1024;

Plan with_workers(const Setup& setup, int ranks) {
  Plan plan = setup.plan;
  if (setup.count() >= kFewestCurvesForWorkers && !setup.has_shared()) {
    plan.workers = backends::workers_for(plan, setup.count(), ranks);
  }
  return plan;
}

class CurveBatch final : public runtime::ChunkedJob<CurveChunk> {
 public:
  CurveBatch(const Setup& setup, const runtime::Context& context)
      : setup_(setup),
        observer_(context.observer),
        context_(counting_curves(context)),
        plan_(with_workers(setup, context.ranks())),
        separate_(setup.has_shared() ? nullptr
                                     : std::make_unique<ChunkSolver>(setup, plan_, context_)),
        together_(separate_ ? nullptr : solve_shared(setup, context_)),
        solver_(separate_ ? *separate_ : *together_) {}

  search::Outcome run(ResultSink& sink, std::span<const CurveListener> listeners) {
    sink_ = &sink;
    listeners_ = listeners;
    if (!listeners.empty()) analyst_ = std::make_unique<Analyst>(setup_, solver_.pool());
    const Table columns = with_curve_columns(element_names(setup_.model), setup_.options);
    sink.begin(columns);
    runtime::Context of_chunks = context_;
    if (setup_.shares_searches() || together_) of_chunks.communicator = nullptr;
    const std::size_t most = solver_.most_in_a_chunk();
    runtime::Pipeline pipeline(*this, of_chunks,
                               runtime::even_chunk_size(most, setup_.count(), of_chunks.ranks()),
                               setup_.count(), plan_.workers);
    pipeline.run(columns);

    if (const std::string failures = setup_.options.tally->warning();
        !failures.empty() && observer_.warn)
      observer_.warn(failures);
    search::Outcome outcome = solver_.outcome();
    pipeline.add_timing(outcome.timing);
    outcome.rows = done_;
    outcome.shape = setup_.grid.shape;
    outcome.unsolved = unsolved_;
    outcome.interrupted = done_ < setup_.count() || is_cut_short_;
    return outcome;
  }

  void assist(runtime::Communicator& communicator) {
    setup_.shares_searches() ? search::serve_tasks(separate_->runner(), communicator)
                             : runtime::serve_chunks(*this, communicator);
  }

 private:
  bool read(std::size_t most, CurveChunk& chunk) override {
    chunk = {next_, std::min(most, setup_.count() - next_)};
    next_ += chunk.count;
    return chunk.count > 0;
  }

  runtime::Piece solve(CurveChunk& chunk) override {
    runtime::Piece piece = solver_.solve(chunk);
    is_cut_short_ = observer_.is_interrupted();
    return piece;
  }

  std::unique_ptr<runtime::Worker<CurveChunk>> make_worker(
      const runtime::Context& context) override {
    return std::make_unique<ChunkSolver>(setup_, plan_.for_a_worker(), context,
                                         separate_->demands());
  }

  void write(CurveChunk& chunk, const runtime::Piece& piece) override {
    sink_->write(piece.rows);
    if (analyst_) show(chunk, piece);
    for (const Status status : piece.statuses) {
      if (!is_solved(status) && unsolved_++ < kExplainedCurves) explain(done_);
      ++done_;
    }
    report();
  }

  // Nobody knows how many searches a curve will take, so the progress counts finished curves.
  runtime::Context counting_curves(runtime::Context context) {
    if (context.observer.progress) context.observer.progress = [this](double) { report(); };
    return context;
  }

  void report() const {
    if (!observer_.progress) return;
    observer_.progress(static_cast<double>(done_) / static_cast<double>(setup_.count()));
  }

  void show(const CurveChunk& chunk, const runtime::Piece& piece) const {
    const std::size_t width = piece.records.size() / chunk.count;
    const std::shared_ptr<const Samples> samples = setup_.dataset.stretch(chunk.first, chunk.count);
    std::vector<CurveFit> fits(chunk.count);
    for (std::size_t row = 0; row < chunk.count; ++row) {
      const std::span<const double> record = std::span(piece.records).subspan(row * width, width);
      fits[row] = {samples.get(), chunk.first + row, record.subspan(kCoordinates),
                   is_solved(piece.statuses[row]) ? record[kCost] : not_a_number()};
    }
    for (const CurveListener& listener : listeners_) listener({piece.rows, fits, *analyst_});
  }

  void explain(std::size_t curve) const {
    const std::shared_ptr<const Samples> samples = setup_.dataset.stretch(curve, 1);
    std::string cause = "the cost was never finite; is the formula defined at every point?";
    if (setup_.constraints) cause = "no parameters that meet the constraints gave a finite cost";
    if (samples->summary(curve).status != Status::ok) cause = samples->fault_of(curve);
    if (!observer_.warn || cause.empty()) return;
    observer_.warn(
        fmt::format("{}: curve {}: {}", setup_.name, excerpt(samples->id(curve)), cause));
  }

  const Setup& setup_;
  runtime::Observer observer_;
  std::size_t next_ = 0;
  std::size_t done_ = 0;
  std::size_t unsolved_ = 0;
  bool is_cut_short_ = false;
  runtime::Context context_;
  Plan plan_;
  std::unique_ptr<ChunkSolver> separate_;
  std::unique_ptr<CurveSolver> together_;  // in its place, if the curves share parameters
  CurveSolver& solver_;
  ResultSink* sink_ = nullptr;
  std::span<const CurveListener> listeners_;
  std::unique_ptr<const Analyst> analyst_;
};

class FitSolver final : public search::Solver {
 public:
  FitSolver(CurveSource& source, FitOptions& options, const Settings& settings,
            CurveListener listener)
      : setup_(source, options, settings) {
    if (listener) listeners_.push_back(std::move(listener));
  }

  [[nodiscard]] const Settings& settings() const override { return setup_.settings; }
  [[nodiscard]] const Plan& plan() const override { return setup_.plan; }
  [[nodiscard]] std::size_t known_rows() const override { return setup_.count(); }

  void write_curves_to(ResultSink& sink) override {
    listeners_.push_back(write_points_to(sink, setup_));
  }

  std::vector<double> sample_rows(std::size_t most) override {
    const std::size_t size = setup_.plan.problem.form.row_size();
    std::vector<double> rows;
    setup_.dataset.scan([&](const Samples& samples) {
      for (std::size_t curve = samples.first(); curve < samples.end(); ++curve) {
        if (rows.size() == most * size) return false;
        if (samples.summary(curve).status != Status::ok) continue;
        rows.resize(rows.size() + size);
        samples.pack(setup_.layout, curve, std::span(rows).last(size));
      }
      return true;
    });
    return rows;
  }

  search::Outcome solve(ResultSink& sink, const runtime::Context& context) override {
    if (context.checkpoint != nullptr) {
      context.checkpoint->import_version1(
          {setup_.plan, with_first_columns(element_names(setup_.model))});
    }
    return CurveBatch(setup_, context).run(sink, listeners_);
  }

  void assist(runtime::Communicator& communicator) override {
    // A shared fit runs on rank 0 alone.
    if (setup_.has_shared()) {
      static_cast<void>(communicator.receive(0));
    } else {
      CurveBatch(setup_, {{}, nullptr, &communicator}).assist(communicator);
    }
  }

 private:
  Setup setup_;
  std::vector<CurveListener> listeners_;
};

}  // namespace

std::unique_ptr<search::Solver> make_fit_solver(CurveSource& source, FitOptions& options,
                                                const Settings& settings, CurveListener listener) {
  return std::make_unique<FitSolver>(source, options, settings, std::move(listener));
}

}  // namespace swarmfit::fit
