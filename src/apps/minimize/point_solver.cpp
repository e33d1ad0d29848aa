#include "apps/minimize/point_solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "apps/minimize/point_search.hpp"
#include "apps/minimize/results.hpp"
#include "search/resolve.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::minimization {
namespace {

constexpr double kEmpty = std::numeric_limits<double>::quiet_NaN();

constexpr search::Defaults kDefaults{.precision = Precision::float64,
                                     .particles = 64,
                                     .iterations = 2000,
                                     .restarts = 2,
                                     .stall = 100,
                                     .inertia = {0.7298, 0.7298, {}},
                                     .attraction = 1.49618,
                                     .max_velocity = 0.2,
                                     .topology = Topology::global,
                                     .boundary = Boundary::reflect};

// The default strategy sizes each search as it goes, so the sizes that a job leaves open stay open.
Plan resolve_for_point(Settings& settings, const Landscape& landscape) {
  SwarmSettings& swarm = settings.swarm;
  if (swarm.strategy == Strategy::plain)
    return search::resolve(settings, kDefaults, landscape.problem());

  search::Defaults defaults = kDefaults;
  defaults.particles = settings.stop.evaluations || landscape.is_opaque ? 16 : 32;
  defaults.restarts = std::numeric_limits<int>::max();
  const SwarmSettings given = swarm;
  Plan plan = search::resolve(settings, defaults, landscape.problem());
  swarm.particles = given.particles;
  swarm.iterations = given.iterations;
  swarm.restarts = given.restarts;
  return plan;
}

class PointSolver final : public search::Solver {
 public:
  PointSolver(std::unique_ptr<Landscape> landscape, const Settings& settings,
              const StrategyParts& parts)
      : landscape_(std::move(landscape)),
        settings_(settings),
        plan_(resolve_for_point(settings_, *landscape_)),
        parts_(parts) {
    if (landscape_->is_opaque && landscape_->has_start() && plan_.evaluations == plan_.particles) {
      if (settings.swarm.particles || plan_.particles == 1) {
        throw InputError("stop.evaluations: the start takes one more than there are particles");
      }
      --plan_.particles;
    }
    plan_.stop.target *= landscape_->sign;
  }

  [[nodiscard]] const Settings& settings() const override { return settings_; }
  [[nodiscard]] const Plan& plan() const override { return plan_; }
  std::vector<double> sample_rows(std::size_t /*most*/) override { return landscape_->row(0); }

  search::Outcome solve(ResultSink& sink, const search::Observer& observer) override {
    const Landscape& landscape = *landscape_;
    search::Observer signed_observer = observer;
    std::vector<double> traced;
    Reading reading;
    if (observer.trace) {
      signed_observer.trace = [&](search::Step step) {
        const bool is_solution = step.cost < landscape.infeasible_rank;
        if (is_solution && !std::ranges::equal(step.x, traced)) {
          traced.assign(step.x.begin(), step.x.end());
          reading = landscape.read(traced);
        }
        step.cost = is_solution ? landscape.sign * step.cost : kEmpty;
        step.x = reading.values;
        observer.trace(step);
      };
    }
    PointResult result = search_point(landscape, settings_, plan_, parts_, signed_observer);
    const Status status = write(result, sink);
    if (observer.warn && (plan_.polish || !is_solved(status))) {
      const std::string doubt = landscape.explain_violation(result.best);
      if (!doubt.empty()) observer.warn(doubt);
    }
    result.outcome.rows = 1;
    result.outcome.unsolved = is_solved(status) ? 0 : 1;
    return result.outcome;
  }

  void assist(runtime::Communicator& communicator) override {
    assist_point_search(*landscape_, settings_, plan_, communicator);
  }

 private:
  Status write(const PointResult& result, ResultSink& sink) const {
    const Point& best = result.best;
    const Reading reading = landscape_->read(best.x);
    Status status = reading.at_bound ? Status::at_bound : Status::ok;
    if (!best.is_solution()) {
      status = std::isfinite(best.violation) ? Status::infeasible : Status::not_finite;
    }
    const MinimumRow row{status,
                         landscape_->sign * best.cost,
                         reading.values,
                         result.iterations,
                         result.evaluations,
                         result.stop,
                         result.searches,
                         result.agreeing};
    const std::vector<std::string> names = landscape_->names();
    sink.begin(minimum_results(names, {}));
    sink.write(minimum_results(names, {&row, 1}));
    return status;
  }

  std::unique_ptr<Landscape> landscape_;
  Settings settings_;
  Plan plan_;
  StrategyParts parts_;
};

}  // namespace

std::unique_ptr<search::Solver> make_point_solver(std::unique_ptr<Landscape> landscape,
                                                  const Settings& settings,
                                                  const StrategyParts& parts) {
  return std::make_unique<PointSolver>(std::move(landscape), settings, parts);
}

}  // namespace swarmfit::minimization
