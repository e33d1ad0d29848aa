#include "apps/minimize/front/setup.hpp"

#include <algorithm>
#include <utility>

#include "apps/minimize/front/keys.hpp"
#include "apps/refuse.hpp"
#include "backends/gpu_choice.hpp"
#include "backends/minima_backend.hpp"
#include "base/machine.hpp"
#include "base/memory.hpp"

namespace swarmfit::front {
namespace {

Settings resolved(Settings settings) {
  check_settings(settings);
  settings.precision = Precision::float64;
  settings.polish = true;
  settings.threads = settings.threads.value_or(default_threads());
  return settings;
}

// A brief descent need not finish, since the next goes on from its leader.
int steps_of_brief_descent(const MeritForm& form) {
  return (30 + 2 * std::min(form.dimensions, 200)) * (form.constraints > 0 ? 10 : 1);
}

// A round has about as many descents as the front has points, so a small front cannot fill a GPU.
void choose_device(const Setup& setup, Plan& plan) {
  constexpr int kPointsForAGpu = 2000;
  constexpr double kDescentsOfAPoint = 10;
  // A few threads take as long for this as a GPU takes to start and to compile.
  constexpr double kWorthAGpu = 5e10;
  const MeritProblem& merit = setup.model.merit();
  const bool fits = merit.form.dimensions <= backends::kMostDimensionsOnGpu;
  plan.device = setup.settings.device;
  if (plan.device.kind == DeviceKind::cuda && !fits) {
    refuse("device", "a GPU takes a front of up to {} parameters; use cpu or auto",
           backends::kMostDimensionsOnGpu);
  }
  if (plan.device.kind != DeviceKind::automatic) return;
  plan.device.kind = DeviceKind::cpu;
  const double work = kDescentsOfAPoint * setup.stated.front * steps_of_brief_descent(merit.form) *
                      merit.step_work();
  if (!fits || setup.stated.front < kPointsForAGpu || work < kWorthAGpu ||
      merit.merit.program->nodes.size() > backends::kMostNodesWorthCompiling) {
    return;
  }
  const backends::GpuChoice choice = backends::choose_gpu_for_descents(Precision::float64);
  if (choice.is_taken) plan.device.kind = DeviceKind::cuda;
  plan.device_warning = choice.warning;
}

}  // namespace

Setup::Setup(formula::FormulaProblem problem, const Settings& wishes)
    : stated(std::move(problem)),
      settings(resolved(wishes)),
      model(stated),
      swarm{model.box(),
            model.start(),
            stated.objectives.size(),
            static_cast<std::size_t>(stated.front),
            {settings.seed, 0},
            settings.threads.value()} {
  // The leaders, a round's starts and ends, and the result each have a copy of a point.
  constexpr double kBytesOfACoordinate = 64;
  require_memory(
      kBytesOfACoordinate * static_cast<double>(swarm.box.size()) * std::max(stated.front, 128),
      fmt::format("front: {} points", stated.front));
  // Costs are shares of the front's size, and no gain below this shows in its hypervolume.
  constexpr double kNoise = 1e-12;
  constexpr int kBriefInAThorough = 10;
  brief_descent = steps_of_brief_descent(model.merit().form);
  rules = {.seed = settings.seed,
           .tolerance = stated.tolerance,
           .goal = -infinity<double>(),
           .noise = kNoise,
           .least_margin = 0,
           .most_margin = 0,
           .longest_descent = kBriefInAThorough * brief_descent,
           .longest_task = 1,
           .has_start = true};
  choose_device(*this, plan);
  plan.threads = settings.threads.value();
  plan.seed = settings.seed;
  plan.evaluations = settings.stop.evaluations;
  plan.seconds = settings.stop.seconds;
}

}  // namespace swarmfit::front
