#include "apps/minimize/black_box/solver.hpp"

#include <fmt/format.h>

#include <utility>

#include "apps/minimize/black_box/front_result.hpp"
#include "apps/minimize/black_box/policy.hpp"
#include "apps/minimize/black_box/program.hpp"
#include "apps/minimize/black_box/report.hpp"
#include "apps/minimize/results.hpp"

namespace swarmfit::black_box {
namespace {

namespace fs = std::filesystem;

// A finished checkpoint of release 0.1.0 does not say what ended it. That release kept up to a
// quarter of a budget back.
Stop stop_of_finished(const Brief& brief, const Effort& effort) {
  const auto& most = brief.plan.evaluations;
  if (most && effort.evaluations + brief.plan.particles >= *most - *most / 4)
    return Stop::evaluations;
  return brief.plan.seconds ? Stop::seconds : Stop::stall;
}

class BlackBoxSolver final : public search::Solver {
 public:
  BlackBoxSolver(Statement stated, const Settings& settings, formats::Warn warn,
                 report::RunReport* report)
      : state_(std::make_shared<State>(std::move(stated), settings)),
        caller_(setup_.stated.box.program.empty()
                    ? std::exchange(setup_.stated.box.caller, {})
                    : program_caller(setup_.stated.box.program, setup_.domain.parameters())),
        warn_(std::move(warn)),
        report_(report) {
    const fs::path& earlier = setup_.stated.earlier;
    if (!earlier.empty()) earlier_ = read_history(earlier, study_.history(), warn_);
  }

  [[nodiscard]] const Settings& settings() const override { return setup_.settings; }
  [[nodiscard]] const Plan& plan() const override { return setup_.brief.plan; }
  std::vector<double> sample_rows(std::size_t /*most*/) override { return {}; }

  search::Outcome solve(ResultSink& sink, const runtime::Context& context) override {
    if (!caller_) {
      throw InputError(
          "this job needs a program to call, as in: swarmfit run job.yaml -- ./simulate");
    }
    if (context.ranks() > 1 && setup_.stated.is_asynchronous) {
      throw InputError("asynchronous: it needs a run without MPI; use --workers");
    }
    setup_.choose_batch(context.ranks());
    const search::Budget budget(plan());
    const bool is_over = take_up(context);
    Policy policy(setup_, study_, file_ ? &*file_ : nullptr, budget, context);
    if (!is_over) run(policy, budget, context);

    const Stop stop = is_over && study_.stop() == Stop::running
                          ? stop_of_finished(setup_.brief, study_.effort())
                          : policy.stop();
    search::Outcome outcome = write_result(stop, sink);
    outcome.failure = policy.failure();
    outcome.timing.total_ms = outcome.timing.search_ms = budget.elapsed_ms();
    outcome.timing.per_iteration_us =
        1e3 * budget.elapsed_ms() /
        static_cast<double>(std::max<std::int64_t>(study_.effort().iterations, 1));
    policy.warn_of_waste();
    return outcome;
  }

  void assist(runtime::Communicator& communicator) override {
    const search::Budget budget(plan());
    Runner runner(setup_.stated, caller_, budget, communicator.size());
    search::serve_tasks(runner, communicator);
  }

 private:
  // Returns whether every row was of use.
  bool take(const HistoryText& text, const fs::path& file, bool is_own) {
    const std::size_t unsuited = study_.take_earlier(text.table, file.string(), is_own);
    if (unsuited > 0) {
      warn_(fmt::format(
          "{}: it leaves out {}, with values that the parameters cannot take or with no cost",
          file.string(), counted(unsuited, "call")));
    }
    return text.is_whole && unsuited == 0;
  }

  // Takes over what earlier runs have left. Returns true if one of them has finished the job.
  bool take_up(const runtime::Context& context) {
    const fs::path& history = setup_.stated.box.history;
    if (context.checkpoint != nullptr) {
      context.checkpoint->import_version1({plan(), Table(), setup_.brief.is_plain()});
    }
    std::optional<checkpoint::Snapshot> saved = context.take_resumed();
    const bool is_over = saved && saved->scratch_tag.empty() && context.was_finished;
    if (saved && !study_.resume(*std::move(saved))) {
      warn_(
          "the checkpoint is from another release, so the searches start again from its best "
          "point");
    }
    std::error_code absent;
    bool has_old_calls = false;
    if (earlier_) {
      const bool is_all_used = take(*earlier_, setup_.stated.earlier, false);
      has_old_calls = is_all_used && fs::equivalent(setup_.stated.earlier, history, absent);
    }
    // A run that was killed has calls in its history that its last save lacks.
    if (context.is_resumed && !has_old_calls && fs::exists(history, absent)) {
      has_old_calls = take(read_history(history, study_.history(), warn_), history, true);
    }
    if (!history.empty()) {
      file_.emplace(history, study_.history(), has_old_calls, setup_.stated.inputs, warn_);
    }
    return is_over;
  }

  void run(Policy& policy, const search::Budget& budget, const runtime::Context& context) {
    Runner runner(setup_.stated, caller_, budget, context.ranks());
    try {
      search::Driver<Call, Replies>(policy, runner, context).run();
    } catch (...) {
      runner.close();
      throw;
    }
    runner.close();
    if (context.checkpoint != nullptr) context.checkpoint->save([&] { return study_.snapshot(); });
  }

  search::Outcome write_result(Stop stop, ResultSink& sink) {
    const Finding best = study_.best();
    const Status status = judge(best, stop);
    search::Outcome outcome = setup_.stated.problem.has_front()
                                  ? write_front(setup_, study_, sink, report_)
                                  : write_minimum(best, status, stop, sink);
    const CallLog& log = study_.history().log;
    if (log.is_full() && !setup_.stated.box.bounds) {
      warn_(fmt::format("only the first {} calls are in memory", log.size()));
    }
    outcome.device = setup_.device();
    outcome.interrupted = stop == Stop::interrupted;
    outcome.parameters = *setup_.domain.parameters();
    outcome.history = [state = state_] { return state->study.history().table_by_call(); };
    return outcome;
  }

  // It also says why a run has no result.
  Status judge(const Finding& best, Stop stop) {
    Status status = best.trial.has_failed() ? Status::not_finite : Status::infeasible;
    if (study_.scoring().is_within_tolerance(best.trial)) {
      status = setup_.domain.is_at_bound(best.record.values) ? Status::at_bound : Status::ok;
    } else if (study_.has_only_failures()) {
      warn_(fmt::format("the first {} calls all failed, so the run has ended",
                        study_.effort().evaluations));
    } else if (stop == Stop::seconds && study_.effort().evaluations == 0) {
      warn_("stop.seconds was over before any call had ended");
    } else if (stop != Stop::interrupted) {
      warn_(best.trial.has_failed() ? "no point was found where the cost is finite"
                                    : study_.scoring().explain(best.trial));
    }
    return status;
  }

  search::Outcome write_minimum(const Finding& best, Status status, Stop stop, ResultSink& sink) {
    Effort effort = study_.effort();
    effort.stop = stop;
    // The search that has the best point may not have ended.
    effort.searches = std::max(effort.searches, effort.agreeing);
    const History& history = study_.history();
    const auto table_of = [&](std::size_t rows) {
      const std::vector<Record> records(rows, is_solved(status) ? best.record : Record());
      const std::vector<minimization::MinimumRow> row(
          rows, {status, best.record.cost, {}, effort, study_.doubt(stop)});
      Table table = minimization::minimum_results(
          [&](Table& columns) { history.add_values(records, columns); }, row);
      history.add_outputs(records, table);
      return table;
    };
    sink.begin(table_of(0));
    sink.write(table_of(1));
    if (report_ != nullptr) add_history(history, setup_.domain, study_.scoring().sign(), *report_);
    return {{}, {}, 1, is_solved(status) ? 0U : 1U};
  }

  // The history's table is made only if it is asked for, which may be after the solver has gone.
  struct State {
    State(Statement stated, const Settings& settings) : setup(std::move(stated), settings) {}

    Setup setup;
    Study study{setup};
  };

  std::shared_ptr<State> state_;
  Setup& setup_ = state_->setup;
  Study& study_ = state_->study;
  Caller caller_;
  formats::Warn warn_;
  report::RunReport* report_;
  std::optional<HistoryText> earlier_;
  std::optional<HistoryFile> file_;
};

}  // namespace

std::unique_ptr<search::Solver> make_solver(Statement stated, const Settings& settings,
                                            const formats::Warn& warn, report::RunReport* report) {
  return std::make_unique<BlackBoxSolver>(std::move(stated), settings, warn, report);
}

}  // namespace swarmfit::black_box
