#include "swarmfit/solve/function_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "swarmfit/core/error.hpp"
#include "swarmfit/core/memory.hpp"
#include "swarmfit/core/status.hpp"
#include "swarmfit/solve/engine.hpp"
#include "swarmfit/solve/function_gradient.hpp"
#include "swarmfit/solve/quasi_newton.hpp"
#include "swarmfit/solve/resolve.hpp"

namespace swarmfit {
namespace {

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

Problem make_problem(ObjectiveKind function, int dimensions) {
  // In the order of ObjectiveKind.
  constexpr std::array<std::array<double, 2>, 5> kRanges{
      {{-5.12, 5.12}, {-5.12, 5.12}, {-5, 10}, {-32.768, 32.768}, {-600, 600}}};
  const int terms = function == ObjectiveKind::rosenbrock ? dimensions - 1 : dimensions;
  if (terms < 1) {
    throw InputError(fmt::format("dimensions: rosenbrock needs at least 2, not {}", dimensions));
  }
  // The bounds, the polish's history and the result's columns, before any swarm.
  constexpr double kBytesPerDimension = 500;
  require_memory(kBytesPerDimension * dimensions,
                 fmt::format("dimensions: {} of them", dimensions));
  const auto [lower, upper] = kRanges.at(static_cast<std::size_t>(function));
  Problem problem;
  problem.form.kind = function;
  problem.form.dimensions = dimensions;
  problem.form.terms = terms;
  problem.form.header = 1;
  problem.lower.assign(dimensions, lower);
  problem.upper.assign(dimensions, upper);
  return problem;
}

class FunctionSolver final : public Solver {
 public:
  FunctionSolver(Problem problem, bool maximize, const Settings& settings)
      : settings_(settings),
        plan_(resolve(settings_, kDefaults, std::move(problem))),
        sign_(maximize ? -1 : 1) {
    plan_.stop.target *= sign_;
  }

  [[nodiscard]] const Settings& settings() const override { return settings_; }
  [[nodiscard]] const Plan& plan() const override { return plan_; }

  Outcome solve(ResultSink& sink, const Observer& observer) override {
    Observer signed_observer = observer;
    if (observer.trace) {
      signed_observer.trace = [&](std::int64_t iteration, double cost, double elapsed_ms) {
        observer.trace(iteration, sign_ * cost, elapsed_ms);
      };
    }
    const int dimensions = plan_.problem.form.dimensions;
    Engine engine(plan_, signed_observer, 1000 + 20 * std::min(dimensions, 1000));
    engine.backend().staging().front() = sign_;

    Best best;
    Effort effort;
    double polish_ms = 0;
    engine.solve(0, {&effort, 1}, [&](std::span<Effort>, int evaluations) {
      std::vector<double> x = engine.backend().leader(0);
      const HostPhase phase(polish_ms);
      effort.evaluations += polish(engine, x, evaluations);
      const double cost = evaluate_function(plan_.problem.form, sign_, x, {});
      if (best.x.empty() || cost < best.cost) best = {std::move(x), cost};
      if (cost <= plan_.stop.target)
        effort = {effort.iterations, effort.evaluations, Stop::target, true};
    });

    const Status status = write(best, effort, sink);
    Outcome outcome = engine.outcome();
    outcome.timing.polish_ms = polish_ms;
    outcome.rows = 1;
    outcome.unsolved = is_solved(status) ? 0 : 1;
    return outcome;
  }

 private:
  struct Best {
    std::vector<double> x;
    double cost = 0;
  };

  int polish(const Engine& engine, std::vector<double>& x, int evaluations) const {
    const Problem& problem = plan_.problem;
    const auto evaluate = [&](std::span<const double> point, std::span<double> gradient) {
      return evaluate_function(problem.form, sign_, point, gradient);
    };
    const auto give_up = [&] { return engine.plan().interrupted() || engine.overdue(); };
    return quasi_newton({problem.lower, problem.upper, evaluate, give_up}, x, evaluations);
  }

  Status write(const Best& best, const Effort& effort, ResultSink& sink) const {
    const Problem& problem = plan_.problem;
    Status status = Status::ok;
    std::vector<Column> columns{{"status", ColumnKind::text}, {"cost"}};
    ResultRows row{.count = 1, .texts = {}, .numbers = {sign_ * best.cost}};
    for (std::size_t d = 0; d < best.x.size(); ++d) {
      columns.push_back({fmt::format("x[{}]", d)});
      row.numbers.push_back(best.x[d]);
      if (is_at_bound(best.x[d], problem.lower[d], problem.upper[d])) status = Status::at_bound;
    }
    if (!std::isfinite(best.cost)) {
      status = Status::not_finite;
      std::ranges::fill(row.numbers, std::numeric_limits<double>::quiet_NaN());
    }
    columns.insert(columns.end(), {{"iterations", ColumnKind::integer},
                                   {"evaluations", ColumnKind::integer},
                                   {"stop", ColumnKind::text}});
    row.numbers.push_back(static_cast<double>(effort.iterations));
    row.numbers.push_back(static_cast<double>(effort.evaluations));
    row.texts = {name_of(status), name_of(effort.stop)};
    sink.begin(columns);
    sink.write(row);
    return status;
  }

  Settings settings_;
  Plan plan_;
  double sign_;
};

}  // namespace

std::unique_ptr<Solver> make_function_solver(ObjectiveKind function, int dimensions, bool maximize,
                                             const Settings& settings) {
  return std::make_unique<FunctionSolver>(make_problem(function, dimensions), maximize, settings);
}

}  // namespace swarmfit
