#include "swarmfit/fit/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "swarmfit/core/text.hpp"
#include "swarmfit/fit/chunk.hpp"

namespace swarmfit {
namespace {

constexpr std::size_t kExplainedCurves = 5;

class FitSolver final : public Solver {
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

  Outcome solve(ResultSink& sink, const Observer& observer) override {
    // The engine counts searches, and progress is in curves.
    Observer of_engine = observer;
    of_engine.progress = nullptr;
    fit::Searcher searcher(setup_, of_engine);
    const fit::Policy policy(setup_, searcher);
    fit::ChunkSolver solver(setup_, searcher, policy);
    sink.begin(solver.presenter().columns());

    // Later rounds have few searches, and should not wake a GPU or many threads for a handful.
    const std::size_t chunk = 4 * searcher.engine().backend().capacity();
    std::size_t done = 0;
    std::size_t unsolved = 0;
    while (done < setup_.count() && solver.solve(done, std::min(chunk, setup_.count() - done))) {
      sink.write(solver.results());
      if (listener_) listener_(solver.fitted());
      for (const Status status : solver.statuses()) {
        if (!is_solved(status) && unsolved++ < kExplainedCurves) explain(done, observer);
        ++done;
      }
      if (observer.progress) {
        observer.progress(static_cast<double>(done) / static_cast<double>(setup_.count()));
      }
    }
    Outcome outcome = searcher.engine().outcome();
    outcome.timing.polish_ms += solver.refining_ms();
    outcome.rows = done;
    outcome.unsolved = unsolved;
    outcome.interrupted = outcome.interrupted || done < setup_.count();
    return outcome;
  }

 private:
  void explain(std::size_t curve, const Observer& observer) const {
    const std::string cause =
        setup_.samples.summary(curve).status == Status::ok
            ? "the cost was never finite; is the formula defined at every point?"
            : setup_.samples.fault_of(curve);
    if (!observer.warn || cause.empty()) return;
    observer.warn(
        fmt::format("{}: curve {}: {}", name_, excerpt(setup_.samples.curves().id(curve)), cause));
  }

  std::string name_;
  fit::Setup setup_;
  CurveListener listener_;
};

}  // namespace

std::unique_ptr<Solver> make_fit_solver(CurveSource& source, FitOptions& options,
                                        const Settings& settings, CurveListener listener) {
  try {
    return std::make_unique<FitSolver>(source, options, settings, std::move(listener));
  } catch (const formula::TooLarge&) {
    formula::refuse_size(options.formula);
  }
}

}  // namespace swarmfit
