#include "swarmfit/solve/point_solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "swarmfit/core/status.hpp"
#include "swarmfit/solve/engine.hpp"
#include "swarmfit/solve/polish.hpp"
#include "swarmfit/solve/resolve.hpp"

namespace swarmfit {
namespace {

constexpr double kEmpty = std::numeric_limits<double>::quiet_NaN();

constexpr Defaults kDefaults{.precision = Precision::float64,
                             .particles = 64,
                             .iterations = 2000,
                             .restarts = 2,
                             .stall = 100,
                             .inertia = {0.7298, 0.7298, {}},
                             .attraction = 1.49618,
                             .max_velocity = 0.2,
                             .topology = Topology::global,
                             .boundary = Boundary::reflect};

class PointSolver final : public Solver {
 public:
  PointSolver(std::unique_ptr<Landscape> landscape, const Settings& settings)
      : landscape_(std::move(landscape)),
        settings_(settings),
        plan_(resolve(settings_, kDefaults, landscape_->problem())) {
    plan_.stop.target *= landscape_->sign;
  }

  [[nodiscard]] const Settings& settings() const override { return settings_; }
  [[nodiscard]] const Plan& plan() const override { return plan_; }
  std::vector<double> sample_rows(std::size_t /*most*/) override { return landscape_->row(0); }

  Outcome solve(ResultSink& sink, const Observer& observer) override {
    const Landscape& landscape = *landscape_;
    Observer signed_observer = observer;
    if (observer.trace) {
      signed_observer.trace = [&](std::int64_t iteration, double rank, double elapsed_ms) {
        observer.trace(iteration, rank < landscape.infeasible_rank ? landscape.sign * rank : kEmpty,
                       elapsed_ms);
      };
    }
    Engine engine(plan_, signed_observer, polish_budget(landscape));
    const auto give_up = [&] { return engine.plan().interrupted() || engine.overdue(); };
    double looseness = plan_.polish ? 1e-2 : 0;
    std::ranges::copy(landscape.row(looseness), engine.backend().staging().begin());

    Point best;
    Effort effort;
    double polish_ms = 0;
    engine.solve(0, {&effort, 1}, [&](std::span<Effort>, int evaluations) {
      const std::vector<double> leader = engine.backend().leader(0);
      const HostPhase phase(polish_ms);
      for (const std::vector<double>& x : polish_starts(leader, best.x.empty())) {
        int used = 0;
        Point point = polish(landscape, x, evaluations, give_up, used);
        evaluations -= used;
        effort.evaluations += used;
        if (best.x.empty() || is_better(point, best)) best = std::move(point);
      }
      effort.settled = best.is_solution() && best.cost <= plan_.stop.target;
      if (effort.settled) effort.stop = Stop::target;
      if (!best.is_solution()) {
        looseness = looseness > 1e-3 ? 1e-4 : 0;
        std::ranges::copy(landscape.row(looseness), engine.backend().staging().begin());
        engine.backend().load(row_numbers(0, 1));
      }
    });

    const Status status = write(best, effort, sink);
    if (status == Status::infeasible && observer.warn) {
      observer.warn(landscape.explain_violation(best.x));
    }
    Outcome outcome = engine.outcome();
    outcome.timing.polish_ms = polish_ms;
    outcome.rows = 1;
    outcome.unsolved = is_solved(status) ? 0 : 1;
    return outcome;
  }

 private:
  // The first search also tries the starts, with the leader's coordinates where there are none.
  [[nodiscard]] std::vector<std::vector<double>> polish_starts(std::vector<double> leader,
                                                               bool is_first) const {
    std::vector<double> started = leader;
    for (std::size_t d = 0; d < leader.size(); ++d) {
      const Axis& axis = landscape_->axes[d];
      leader[d] = std::clamp(leader[d], axis.lower, axis.upper);
      started[d] = std::isnan(axis.start) ? leader[d] : axis.start;
    }
    if (is_first && started != leader) return {leader, started};
    return {leader};
  }

  Status write(const Point& best, const Effort& effort, ResultSink& sink) const {
    const Reading reading = landscape_->read(best.x);
    Status status = reading.at_bound ? Status::at_bound : Status::ok;
    if (!best.is_solution()) {
      status = std::isfinite(best.violation) ? Status::infeasible : Status::not_finite;
    }
    std::vector<Column> columns{{"status", ColumnKind::text}, {"cost"}};
    for (std::string& name : landscape_->names()) columns.push_back({std::move(name)});
    columns.insert(columns.end(), {{"iterations", ColumnKind::integer},
                                   {"evaluations", ColumnKind::integer},
                                   {"stop", ColumnKind::text}});

    ResultRows row{.count = 1,
                   .texts = {name_of(status), name_of(effort.stop)},
                   .numbers = {landscape_->sign * best.cost + 0.0}};
    row.numbers.insert(row.numbers.end(), reading.values.begin(), reading.values.end());
    if (!is_solved(status)) std::ranges::fill(row.numbers, kEmpty);
    row.numbers.push_back(static_cast<double>(effort.iterations));
    row.numbers.push_back(static_cast<double>(effort.evaluations));
    sink.begin(columns);
    sink.write(row);
    return status;
  }

  std::unique_ptr<Landscape> landscape_;
  Settings settings_;
  Plan plan_;
};

}  // namespace

std::unique_ptr<Solver> make_point_solver(std::unique_ptr<Landscape> landscape,
                                          const Settings& settings) {
  return std::make_unique<PointSolver>(std::move(landscape), settings);
}

}  // namespace swarmfit
