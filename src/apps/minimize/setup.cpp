#include "apps/minimize/setup.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "backends/devices.hpp"
#include "methods/covariance.hpp"
#include "search/resolve.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::minimization {
namespace {

// The inertia and the attraction are those of Clerc and Kennedy's constriction (2002).
constexpr search::Defaults kTextbook{.precision = Precision::float64,
                                     .particles = 64,
                                     .iterations = 2000,
                                     .restarts = 2,
                                     .stall = 100,
                                     .inertia = {0.7298, 0.7298, {}},
                                     .attraction = 1.49618,
                                     .max_velocity = 0.2,
                                     .topology = Topology::global,
                                     .boundary = Boundary::reflect};

// The default strategy flies many small swarms, and smaller ones where each evaluation counts.
constexpr int kOpeningParticles = 32;
constexpr int kThriftyParticles = 16;

bool has_minima(const Settings& settings, const Objective& objective) {
  return objective.has_merit && settings.swarm.strategy != Strategy::plain &&
         settings.polish.value_or(true);
}

// Under `strategy: auto`, the sizes that the user has not set stay empty.
Plan resolve_sizes(Settings& settings, Problem problem, bool is_thrifty) {
  SwarmSettings& swarm = settings.swarm;
  if (swarm.strategy == Strategy::plain)
    return search::resolve(settings, kTextbook, std::move(problem));
  search::Defaults defaults = kTextbook;
  defaults.particles = is_thrifty ? kThriftyParticles : kOpeningParticles;
  defaults.restarts = std::numeric_limits<int>::max();
  const SwarmSettings given = swarm;
  Plan plan = search::resolve(settings, defaults, std::move(problem));
  swarm.particles = given.particles;
  swarm.iterations = given.iterations;
  swarm.restarts = given.restarts;
  return plan;
}

Plan resolve_plan(Settings& settings, const Objective& objective) {
  const bool is_thrifty = settings.stop.evaluations || objective.is_black_box;
  // Swarms of minima choose their device and precision as the run goes on, so those stay open. The
  // small opening swarms are then not worth starting a GPU, and must not keep the job off one.
  const Device device = settings.device;
  const Precision precision = settings.precision;
  Problem problem = objective.problem();
  const bool is_open = has_minima(settings, objective);
  const bool opens_on_cpu =
      is_open && ((device.kind == DeviceKind::automatic && !settings.swarm.particles) ||
                  (device.kind == DeviceKind::cuda && !backends::gpu_obstacle(problem).empty()));
  if (opens_on_cpu) settings.device = {DeviceKind::cpu};
  Plan plan = resolve_sizes(settings, std::move(problem), is_thrifty);
  if (opens_on_cpu) settings.device = device;
  if (is_open) settings.precision = precision;
  return plan;
}

}  // namespace

Plan resolve_black_box(Settings& settings, Problem problem) {
  return resolve_sizes(settings, std::move(problem), true);
}

Setup::Setup(std::unique_ptr<Objective> to_minimize, const Settings& wishes, Ablation left_out)
    : objective(std::move(to_minimize)),
      settings(wishes),
      plan(resolve_plan(settings, *objective)),
      without(std::move(left_out)),
      even_frame(objective->axes, false),
      magnitude_frame(objective->axes, true) {
  if (objective->is_black_box && objective->has_start() && plan.evaluations == plan.particles) {
    if (wishes.swarm.particles || plan.particles == 1) {
      throw InputError("stop.evaluations: the start takes one more than there are particles");
    }
    --plan.particles;
  }
  plan.stop.target *= objective->sign;
  if (has_minima(settings, *objective) &&
      std::ranges::count(without.methods, MinimaSwarm::kTraits.name) == 0) {
    minima = std::make_unique<MinimaDevices>(*objective, settings.device, settings.precision);
  }
  if (has_minima(settings, *objective) &&
      std::ranges::count(without.methods, Branching::kTraits.name) == 0) {
    relaxed = RelaxedRows::make(*objective, settings.device);
  }
}

bool Setup::polishes_kinks() const {
  return plan.polish && !is_plain() && dimensions() > 0 &&
         dimensions() <= Covariance::kMostFullDimensions;
}

int Setup::usual_polish() const {
  // L-BFGS needs more steps in more dimensions, and constraints make it run several times.
  const auto size = static_cast<int>(std::min<std::size_t>(objective->axes.size(), 1000));
  return (1000 + 20 * size) * (objective->constraints.empty() ? 1 : 10);
}

int Setup::longest_polish() const {
  // A black box pays for each gradient with an evaluation in each dimension.
  const std::int64_t factor = objective->is_black_box ? std::ssize(objective->axes) / 10 + 1 : 1;
  const std::int64_t most = plan.polish ? factor * usual_polish() : 0;
  return static_cast<int>(std::min<std::int64_t>(most, std::numeric_limits<int>::max()));
}

}  // namespace swarmfit::minimization
