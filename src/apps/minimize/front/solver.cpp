#include "apps/minimize/front/solver.hpp"

#include <utility>

#include "apps/minimize/front/policy.hpp"
#include "apps/minimize/front/results.hpp"
#include "methods/pareto/choice.hpp"

namespace swarmfit::front {
namespace {

class FrontSolver final : public search::Solver {
 public:
  FrontSolver(const formula::FormulaProblem& stated, const Settings& settings,
              report::RunReport* report)
      : setup_(stated, settings), report_(report) {}

  [[nodiscard]] const Settings& settings() const override { return setup_.settings; }
  [[nodiscard]] const Plan& plan() const override { return setup_.plan; }
  std::vector<double> sample_rows(std::size_t /*most*/) override { return {}; }

  search::Outcome solve(ResultSink& sink, const runtime::Context& context) override {
    const search::Budget budget(setup_.plan);
    Runner runner(setup_);
    Policy policy(setup_, budget, context.observer);
    std::optional<checkpoint::Snapshot> saved = context.take_resumed();
    if (saved && !policy.resume(*std::move(saved)) && context.observer.warn) {
      context.observer.warn(
          "the checkpoint is from another release, so the search starts again from its front");
    }
    search::Driver<Task, Landings>(policy, runner, context).run();
    const bool is_interrupted = context.observer.is_interrupted();
    if (context.checkpoint != nullptr && !is_interrupted) {
      context.checkpoint->save([&] { return policy.snapshot({}); });
    }

    search::Outcome outcome = write_rows(policy.swarm(), sink, context.observer);
    outcome.timing = runner.timing();
    outcome.timing.total_ms = budget.elapsed_ms();
    outcome.timing.per_iteration_us =
        1e3 * outcome.timing.search_ms /
        static_cast<double>(std::max<std::int64_t>(policy.swarm().rounds(), 1));
    outcome.device = runner.device();
    outcome.interrupted = is_interrupted;
    return outcome;
  }

  void assist(runtime::Communicator& communicator) override {
    Runner runner(setup_);
    search::serve_tasks(runner, communicator);
  }

 private:
  search::Outcome write_rows(const pareto::FrontSwarm& swarm, ResultSink& sink,
                             const runtime::Observer& observer) const {
    const Model& model = setup_.model;
    const double tolerance = setup_.stated.constraints.empty() ? 0 : setup_.stated.tolerance;
    std::vector<Trial> points = pareto::chosen_points(swarm, tolerance);
    const std::string fault = points.empty() ? "no point was found where every objective is finite"
                                             : model.explain_violation(points[0].x);
    if (!fault.empty()) {
      if (observer.warn && !observer.is_interrupted()) observer.warn(fault);
      const Status status = points.empty() ? Status::not_finite : Status::infeasible;
      points.assign(1, {});
      return present(setup_.stated, {points, model.values_of(points), {status}}, sink, report_);
    }
    Rows rows{points, model.values_of(points), {}};
    for (std::size_t k = 0; k < points.size(); ++k) {
      rows.statuses.push_back(model.is_at_bound(rows.values, k) ? Status::at_bound : Status::ok);
    }
    return present(setup_.stated, rows, sink, report_);
  }

  Setup setup_;
  report::RunReport* report_;
};

}  // namespace

std::unique_ptr<search::Solver> make_solver(const formula::FormulaProblem& stated,
                                            const Settings& settings, report::RunReport* report) {
  try {
    return std::make_unique<FrontSolver>(stated, settings, report);
  } catch (const formula::TooLarge&) {
    formula::refuse_size(stated.objectives.back().formula);
  }
}

}  // namespace swarmfit::front
