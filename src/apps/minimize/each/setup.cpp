#include "apps/minimize/each/setup.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "apps/minimize/each/lowest_cost.hpp"
#include "apps/minimize/swarm_keys.hpp"
#include "apps/refuse.hpp"
#include "backends/minima_backend.hpp"
#include "base/machine.hpp"

namespace swarmfit::each {
namespace {

Settings checked_settings(Settings settings) {
  minimization::refuse_swarm_keys(settings, "`each`");
  if (settings.stop.stall) refuse("stop.stall", "with `each`, no swarm can stall; leave it out");
  settings.precision = Precision::float64;
  settings.polish = true;
  settings.threads = settings.threads.value_or(default_threads());
  return settings;
}

ProblemTable read_table(const Model& model, TableReader& reader, const formats::Warn& warn) {
  formats::BrokenRows broken(warn);
  ProblemTable table = reader.read(model.used_columns(), broken);
  if (table.rows > std::numeric_limits<Uint32>::max()) {
    refuse(reader.name(), "a table may have up to 4 billion rows");
  }
  model.check_indices(table, broken);
  return table;
}

RowRules rules_for(const Setup& setup, double tolerance) {
  // As shares of the cost's spread. A cost this close to its lowest value is as good as exact. A
  // spread above 1 does not count there, since a cost may be huge far from its minimum.
  constexpr double kExact = 1e-13;
  constexpr double kNoise = 1e-21;
  constexpr double kMostMargin = 1e-6;
  // Constraints that hold only within rounding move the cost more than its own rounding does.
  const bool has_constraints = setup.form().constraints > 0;
  const double least_margin = has_constraints ? 1e-9 : 1e-13;
  // An interrupt has to wait for a task. These are about a tenth of a second and ten seconds.
  constexpr double kTaskWork = 1e8;
  constexpr double kDescentWork = 1e10;
  constexpr double kFewestSteps = 1000;

  const double spread = setup.merit.spread;
  const double unit = std::min(spread, 1.0);
  double goal = lowest_cost(setup.model.pieces()[0]) + kExact * unit;
  if (const auto& target = setup.settings.stop.target) {
    goal = std::max(goal, setup.model.searched_cost(*target));
  }
  // As for a polish: more dimensions need more steps, and constraints need several descents.
  const double steps = (kFewestSteps + 20.0 * setup.form().dimensions) * (has_constraints ? 10 : 1);
  return {.seed = setup.settings.seed,
          .tolerance = tolerance,
          .goal = goal,
          .noise = kNoise * unit,
          .least_margin = least_margin * unit,
          .most_margin = kMostMargin * spread,
          .longest_descent = static_cast<int>(
              std::min(steps, std::max(kDescentWork / setup.step_work(), kFewestSteps))),
          .longest_task = static_cast<int>(kTaskWork / setup.step_work()) + 1,
          .has_start = std::ranges::any_of(setup.model.axes(),
                                           [](const Axis& axis) { return is_number(axis.start); })};
}

}  // namespace

Setup::Setup(const formula::FormulaProblem& stated, TableReader& reader, const Settings& wishes,
             const formats::Warn& warn)
    : settings(checked_settings(wishes)),
      model(stated, reader),
      table(read_table(model, reader, warn)),
      merit(make_row_merit(model, table, stated.tolerance)) {
  if (settings.device.kind == DeviceKind::cuda &&
      form().dimensions > backends::kMostDimensionsOnGpu) {
    refuse("device", "a GPU takes up to {} parameters for each row; use cpu or auto",
           backends::kMostDimensionsOnGpu);
  }
  rules = rules_for(*this, stated.tolerance);
  for (const Axis& axis : model.axes()) start.push_back((axis.start - axis.lower) / axis.width());
  plan.problem.rows = table.rows;
  plan.device = settings.device;
  plan.threads = settings.threads.value();
  plan.seed = settings.seed;
  plan.restarts = settings.swarm.restarts.value_or(std::numeric_limits<int>::max());
  plan.evaluations = settings.stop.evaluations;
  plan.seconds = settings.stop.seconds;
}

double Setup::step_work() const { return merit.problem.step_work(); }

double Setup::descent_work() const {
  return (30 + 5.0 * form().dimensions) * (form().constraints > 0 ? 5 : 1) * step_work();
}

}  // namespace swarmfit::each
