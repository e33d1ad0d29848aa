// Chooses a fit's precision and the sizes of its searches.
#include "apps/fit/setup.hpp"

#include <algorithm>

#include "apps/fit/readers/curve_file.hpp"
#include "apps/refuse.hpp"
#include "base/machine.hpp"
#include "cuda/backend.hpp"
#include "formula/scope.hpp"
#include "search/resolve.hpp"

namespace swarmfit::fit {
namespace {

const FitOptions& completed(FitOptions& options, const CurveSource& source) {
  if (options.sigma && options.loss == FitLoss::poisson) {
    refuse(options.sigma->origin, "the Poisson loss knows its own noise; leave it out");
  }
  for (const char* name : {"value", "y"}) {
    if (!options.y && readers::find_column(source.columns(), name)) options.y = {name, "fit.y"};
  }
  if (!options.y) refuse(source.name(), "no column is called y; name the one to fit with fit.y");
  return options;
}

// The device is chosen once the curves are read, but the GPU can start in the meantime.
std::jthread start_gpu_if_likely(Device device, const CurveSource& source) {
  constexpr std::size_t kPointsWorthAGpu = 20'000'000;
  const bool is_likely =
      device.kind == DeviceKind::cuda ||
      (device.kind == DeviceKind::automatic && source.expected_points() >= kPointsWorthAGpu);
  return is_likely ? gpu::start_early(device.index) : std::jthread();
}

// Whether float32 can square the axis's values, and resolve its width.
bool suits_float32(const Axis& axis) {
  const double size = std::max(-axis.lower, axis.upper);
  return size > 1e-8 && size < 1e8 && size < 1000 * axis.width();
}

// Only the search can be in float32. It gains time on many curves, and needs a polish after it.
Precision precision_for(const Setup& setup) {
  if (setup.settings.precision != Precision::automatic) return setup.settings.precision;
  const bool gains = setup.count() > kFewCurves && setup.settings.polish.value_or(true);
  return gains && std::ranges::all_of(setup.model.space().axes(), suits_float32)
             ? setup.layout.precision
             : Precision::float64;
}

// A short search and a polish, repeated as often as needed, beat a long search.
search::Defaults defaults_for(const Setup& setup) {
  const int searched = setup.model.searched();
  const bool is_few = setup.count() <= kFewCurves;
  search::Defaults defaults{.precision = setup.layout.precision,
                            .particles = 16,
                            .iterations = std::max(searched * (is_few ? 4 : 1), 1),
                            .restarts = is_few ? 2047 : 255,
                            .stall = 50,
                            .inertia = {0.5, 0.5, {}},
                            .attraction = 1.49618,
                            .max_velocity = 0.3,
                            .topology = Topology::global,
                            .boundary = Boundary::reflect};
  // The polish cannot move a step, so the swarm has to converge on its own.
  constexpr int kLongerWithSteps = 10;
  if (setup.model.has_steps()) {
    defaults.iterations *= kLongerWithSteps;
    defaults.inertia = {0.7298, 0.7298, {}};
  }
  if (setup.is_plain() || !setup.settings.polish.value_or(true)) {
    defaults.particles = 64;
    defaults.iterations = 2000;
    defaults.restarts = 3;
    defaults.inertia = {0.7298, 0.7298, {}};
  }
  if (searched == 0) defaults.restarts = 0;
  return defaults;
}

}  // namespace

Setup::Setup(CurveSource& source, FitOptions& stated, const Settings& wishes) try
    : options(completed(stated, source)),
      settings(wishes),
      limits_searches(wishes.swarm.restarts || wishes.stop.evaluations),
      gpu_start(start_gpu_if_likely(settings.device, source)),
      columns(source.columns()),
      model(options, columns, !is_plain() && settings.polish.value_or(true)),
      dataset(source, options, model.variables(), parameters(), settings.device,
              settings.threads.value_or(default_threads())),
      layout(dataset.layout(!is_plain())) {
  model.check_indices(dataset);
  layout.precision = precision_for(*this);
  if (model.suits_hops() && !is_plain() && settings.polish.value_or(true)) {
    layout.held = model.searched();
  }
  const search::Defaults defaults = defaults_for(*this);
  const std::size_t most_searches =
      settings.swarm.restarts.value_or(is_plain() ? 0 : defaults.restarts) + std::size_t{1};

  Problem problem = model.problem(layout);
  problem.constants = dataset.constants(layout);
  const std::size_t likely =
      is_plain() ? most_searches
                 : std::max<std::size_t>(count() > kFewCurves ? 1024 / count() : 256, 2);
  problem.rows = count() * std::min(likely, most_searches);
  problem.is_one_problem = count() == 1;
  plan = search::resolve(settings, defaults, std::move(problem));
  polish = &polish_of(plan.problem);
} catch (const formula::TooLarge&) {
  formula::refuse_size(stated.formula);
}

}  // namespace swarmfit::fit
