#include "apps/fit/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "apps/fit/chunk.hpp"
#include "base/text.hpp"
#include "runtime/sharing.hpp"

namespace swarmfit::fit {
namespace {

constexpr std::size_t kExplainedCurves = 5;

// A batch for `work_through`, whose pieces are stretches of curves.
class CurveBatch {
 public:
  struct Task {
    std::size_t first = 0;
    std::size_t count = 0;

    void serialize(auto& archive) { archive(first, count); }
  };
  using Piece = Chunk;

  CurveBatch(const Setup& setup, const search::Observer& observer)
      : setup_(setup),
        observer_(observer),
        of_engine_(counting_curves(observer)),
        searcher_(setup, of_engine_),
        policy_(setup, searcher_),
        solver_(setup, searcher_, policy_) {}

  search::Outcome run(const std::string& name, ResultSink& sink, const CurveListener& listener) {
    name_ = name;
    sink_ = &sink;
    listener_ = listener;
    sink.begin(no_rows_);
    search::Observer of_batch = observer_;
    if (setup_.shares_searches()) of_batch.communicator = nullptr;
    // Later rounds have few searches, and should not wake a GPU or many threads for a handful.
    const std::size_t most = 4 * searcher_.engine().backend().capacity();
    runtime::work_through(*this, runtime::piece_size(most, setup_.count(), of_batch), of_batch);

    search::Outcome outcome = searcher_.engine().outcome();
    outcome.timing.polish_ms += solver_.refining_ms();
    outcome.rows = done_;
    outcome.unsolved = unsolved_;
    outcome.interrupted = outcome.interrupted || done_ < setup_.count() || is_cut_short_;
    return outcome;
  }

  void assist() {
    setup_.shares_searches() ? searcher_.assist()
                             : runtime::assist_with(*this, *observer_.communicator);
  }

  bool next(Task& task, std::size_t rows) {
    task = {next_, std::min(rows, setup_.count() - next_)};
    next_ += task.count;
    return task.count > 0;
  }

  void solve(const Task& task, Piece& chunk) {
    solver_.solve(task.first, task.count, chunk);
    is_cut_short_ = observer_.is_interrupted();
  }

  void deliver(const Task& task, Piece& chunk) {
    const Table& results = chunk.results.get(no_rows_);
    sink_->write(results);
    if (listener_) show(task, chunk, results);
    for (const Status status : chunk.statuses) {
      if (!is_solved(status) && unsolved_++ < kExplainedCurves) explain(done_);
      ++done_;
    }
    report();
  }

 private:
  // The engine would count searches.
  search::Observer counting_curves(search::Observer observer) {
    if (observer.progress) observer.progress = [this](double) { report(); };
    return observer;
  }

  void report() const {
    if (!observer_.progress) return;
    observer_.progress(static_cast<double>(done_) / static_cast<double>(setup_.count()));
  }

  void show(const Task& task, const Piece& chunk, const Table& results) const {
    const std::size_t width = chunk.bests.size() / task.count;
    const auto best = [&](std::size_t row) {
      return std::span(chunk.bests).subspan(row * width, width);
    };
    std::vector<double> misfits(task.count, std::numeric_limits<double>::quiet_NaN());
    for (std::size_t row = 0; row < task.count; ++row) {
      const Summary& summary = setup_.samples.summary(task.first + row);
      const double scale = summary.flat_cost + 1e6 * summary.rounding_cost + 1e-300;
      if (is_solved(chunk.statuses[row])) misfits[row] = best(row)[kCost] / scale;
    }
    listener_({results, misfits, [&](std::size_t row) {
                 return solver_.presenter().picture(task.first + row, best(row));
               }});
  }

  void explain(std::size_t curve) const {
    const std::string cause =
        setup_.samples.summary(curve).status == Status::ok
            ? "the cost was never finite; is the formula defined at every point?"
            : setup_.samples.fault_of(curve);
    if (!observer_.warn || cause.empty()) return;
    observer_.warn(
        fmt::format("{}: curve {}: {}", name_, excerpt(setup_.samples.curves().id(curve)), cause));
  }

  const Setup& setup_;
  const search::Observer& observer_;
  std::size_t next_ = 0;
  std::size_t done_ = 0;
  std::size_t unsolved_ = 0;
  bool is_cut_short_ = false;
  search::Observer of_engine_;
  Searcher searcher_;
  Policy policy_;
  ChunkSolver solver_;
  Table no_rows_ = curve_results(solver_.presenter().parameters());
  std::string name_;
  ResultSink* sink_ = nullptr;
  CurveListener listener_;
};

class FitSolver final : public search::Solver {
 public:
  FitSolver(CurveSource& source, FitOptions& options, const Settings& settings,
            CurveListener listener)
      : name_(source.name()), setup_(source, options, settings), listener_(std::move(listener)) {}

  [[nodiscard]] const Settings& settings() const override { return setup_.settings; }
  [[nodiscard]] const Plan& plan() const override { return setup_.plan; }

  std::vector<double> sample_rows(std::size_t most) override {
    const std::size_t size = setup_.plan.problem.form.row_size();
    std::vector<double> rows;
    for (std::size_t curve = 0; curve < setup_.count() && rows.size() < most * size; ++curve) {
      if (setup_.samples.summary(curve).status != Status::ok) continue;
      rows.resize(rows.size() + size);
      setup_.samples.pack(setup_.layout, curve, std::span(rows).last(size));
    }
    return rows;
  }

  search::Outcome solve(ResultSink& sink, const search::Observer& observer) override {
    return CurveBatch(setup_, observer).run(name_, sink, listener_);
  }

  void assist(runtime::Communicator& communicator) override {
    search::Observer observer;
    observer.communicator = &communicator;
    CurveBatch(setup_, observer).assist();
  }

 private:
  std::string name_;
  Setup setup_;
  CurveListener listener_;
};

}  // namespace

std::unique_ptr<search::Solver> make_fit_solver(CurveSource& source, FitOptions& options,
                                                const Settings& settings, CurveListener listener) {
  try {
    return std::make_unique<FitSolver>(source, options, settings, std::move(listener));
  } catch (const formula::TooLarge&) {
    formula::refuse_size(options.formula);
  }
}

}  // namespace swarmfit::fit
