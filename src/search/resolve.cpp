#include "search/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "backends/devices.hpp"
#include "base/machine.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::search {
namespace {

constexpr int kNever = std::numeric_limits<int>::max();

template <class T>
T fill(std::optional<T>& setting, const T& fallback) {
  if (!setting) setting = fallback;
  return *setting;
}

Motion<double> inertia_motion(SwarmSettings& swarm, const Defaults& defaults, int iterations) {
  const Inertia inertia = fill(swarm.inertia, defaults.inertia);
  return {.inertia_from = inertia.from,
          .inertia_slope = (inertia.to - inertia.from) / std::max(iterations, 1),
          .inertia_to = inertia.to,
          .drop_after = inertia.drop_after.value_or(kNever),
          .cognitive = fill(swarm.cognitive, defaults.attraction),
          .social = fill(swarm.social, defaults.attraction)};
}

// Clerc and Kennedy, 2002.
Motion<double> constriction_motion(SwarmSettings& swarm) {
  const double cognitive = fill(swarm.cognitive, kConstrictionPull);
  const double social = fill(swarm.social, kConstrictionPull);
  const double phi = cognitive + social;
  if (phi <= 4) {
    throw InputError(
        fmt::format("swarm.rule: it needs cognitive + social above 4, and they are {} + {}",
                    cognitive, social));
  }
  const double factor = 2 / (phi - 2 + std::sqrt(phi * phi - 4 * phi));
  return {factor, 0, factor, kNever, factor * cognitive, factor * social};
}

// What a learning rule needs, whatever the problem. Its leader improves only now and then.
void fill_for(Rule rule, Settings& settings) {
  SwarmSettings& swarm = settings.swarm;
  if (rule == Rule::fully_informed) fill(swarm.topology, Topology::ring);
  if (rule == Rule::comprehensive) {
    fill(swarm.inertia, {0.9, 0.4, {}});
    fill(swarm.cognitive, 1.49445);
    fill(swarm.social, 0.0);
  }
  if (rule == Rule::competitive) {
    fill(swarm.inertia, {1, 1, {}});
    fill(swarm.cognitive, 1.0);
    fill(swarm.social, 0.1);
    fill(swarm.topology, Topology::random);
  }
  if (rule > Rule::constriction) fill(settings.stop.stall, 500);
}

int particles_within_budget(Settings& settings, const Defaults& defaults) {
  const std::int64_t budget = settings.stop.evaluations.value_or(kNever);
  // Only half of a competitive swarm moves, and a small one soon loses its variety.
  const int usual = settings.swarm.rule == Rule::competitive ? 128 : defaults.particles;
  const auto affordable = static_cast<int>(std::min<std::int64_t>(usual, budget));
  const int particles = fill(settings.swarm.particles, affordable);
  if (particles > budget) {
    throw InputError(fmt::format("stop.evaluations: {} are too few to evaluate {} particles once",
                                 budget, particles));
  }
  return particles;
}

}  // namespace

Plan resolve(Settings& settings, const Defaults& defaults, Problem problem) {
  SwarmSettings& swarm = settings.swarm;
  const bool plain = swarm.strategy == Strategy::plain;
  if (settings.precision == Precision::automatic) settings.precision = defaults.precision;

  const Rule rule = fill(swarm.rule, Rule::inertia);
  fill_for(rule, settings);

  Plan plan;
  plan.problem = std::move(problem);
  plan.precision = settings.precision;
  plan.threads = fill(settings.threads, default_threads());
  plan.seed = settings.seed;
  plan.count_cycles = settings.count_cycles;
  plan.polish = fill(settings.polish, true);
  plan.particles = particles_within_budget(settings, defaults);
  plan.iterations = fill(swarm.iterations, defaults.iterations);
  plan.restarts = fill(swarm.restarts, plain ? 0 : defaults.restarts);
  plan.topology = fill(swarm.topology, defaults.topology);
  plan.boundary = fill(swarm.boundary, defaults.boundary);
  plan.max_velocity = fill(swarm.max_velocity, defaults.max_velocity);
  plan.motion = constricts(rule) ? constriction_motion(swarm)
                                 : inertia_motion(swarm, defaults, plan.iterations);
  plan.motion.rule = rule;

  const int stall = fill(settings.stop.stall, defaults.stall);
  plan.stop = {.target = settings.stop.target.value_or(std::numeric_limits<double>::quiet_NaN()),
               .tolerance = plan.precision == Precision::float32 ? 1e-6 : 1e-10,
               .stall = stall == kStallOff ? kNever : stall};
  plan.evaluations = settings.stop.evaluations;
  plan.seconds = settings.stop.seconds;

  if (settings.device.kind == DeviceKind::automatic) {
    const int own = std::exchange(plan.threads, settings.threads_alone.value_or(plan.threads));
    const backends::GpuChoice gpu = backends::choose_gpu(plan);
    settings.device = {gpu.is_taken ? DeviceKind::cuda : DeviceKind::cpu, 0};
    plan.device_warning = gpu.warning;
    plan.threads = own;
  }
  if (const std::string obstacle = backends::gpu_obstacle(plan.problem);
      settings.device.kind == DeviceKind::cuda && !obstacle.empty()) {
    throw InputError(fmt::format("device: {}; use cpu or auto", obstacle));
  }
  plan.device = settings.device;
  return plan;
}

}  // namespace swarmfit::search
