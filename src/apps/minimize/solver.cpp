#include "apps/minimize/solver.hpp"

#include <cmath>
#include <utility>

#include "apps/minimize/minimizer.hpp"
#include "apps/minimize/results.hpp"
#include "ode/integration.hpp"

namespace swarmfit::minimization {
namespace {

Status status_of(const Solution& best, const Reading& reading) {
  if (best.is_feasible()) return reading.at_bound ? Status::at_bound : Status::ok;
  return std::isfinite(best.violation) ? Status::infeasible : Status::not_finite;
}

class MinimumSolver final : public search::Solver {
 public:
  explicit MinimumSolver(Setup setup) : setup_(std::move(setup)) {}

  [[nodiscard]] const Settings& settings() const override { return setup_.settings; }
  [[nodiscard]] const Plan& plan() const override { return setup_.plan; }
  std::vector<double> sample_rows(std::size_t /*most*/) override {
    return setup_.objective->row(0);
  }

  search::Outcome solve(ResultSink& sink, const runtime::Context& context) override {
    Minimizer minimizer(setup_, context);
    minimizer.run();
    search::Outcome outcome = minimizer.outcome();

    const Objective& objective = *setup_.objective;
    const Solution& best = minimizer.best();
    const Reading reading = objective.read(best.x);
    const MinimumRow row{status_of(best, reading), objective.sign * best.cost, reading.values,
                         minimizer.effort(), best.is_feasible() ? minimizer.doubt() : Doubt::none};
    const std::vector<std::string> names = objective.names();
    sink.begin(minimum_results(names, {}));
    sink.write(minimum_results(names, {&row, 1}));
    if (context.observer.warn && setup_.minima && !setup_.minima->warning().empty()) {
      context.observer.warn(setup_.minima->warning());
    }
    if (context.observer.warn && (setup_.plan.polish || !is_solved(row.status))) {
      const std::string violation = objective.explain_violation(best);
      if (!violation.empty()) context.observer.warn(violation);
    }
    if (const auto& integration = setup_.plan.problem.integration;
        integration && context.observer.warn) {
      if (const std::string failures = integration->tally->warning(); !failures.empty())
        context.observer.warn(failures);
    }
    outcome.rows = 1;
    outcome.unsolved = is_solved(row.status) ? 0 : 1;
    return outcome;
  }

  void assist(runtime::Communicator& communicator) override {
    Minimizer(setup_, {{}, nullptr, &communicator}).assist();
  }

 private:
  Setup setup_;
};

}  // namespace

std::unique_ptr<search::Solver> make_solver(Setup setup) {
  return std::make_unique<MinimumSolver>(std::move(setup));
}

}  // namespace swarmfit::minimization
