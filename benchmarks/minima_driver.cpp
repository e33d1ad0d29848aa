// Runs swarms of minima by themselves, for the rates and the ablation in records.py.
//
//   minima_driver JOB SEEDS VARIANT [VARIANT ...]
//
// The job has a formula, a device, a target and a time limit. For each variant and seed, swarms of
// the default strategy's sizes follow each other until one of those is reached. It prints a line of
// JSON for each. The times leave out the device's start and the compilation.
#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "apps/minimize/formula_objective.hpp"
#include "apps/minimize/job.hpp"
#include "apps/minimize/minima_devices.hpp"
#include "base/stopwatch.hpp"
#include "base/work_sharing.hpp"
#include "job/job.hpp"
#include "methods/minima_swarm.hpp"

namespace swarmfit {
namespace {

MinimaAblation variant_of(const std::string& name) {
  const std::map<std::string, MinimaAblation> variants{
      {"whole", {}},
      {"no-neighbours", {.borrowing = true, .pulls = true}},
      {"no-borrowing", {.borrowing = true}},
      {"no-pulls", {.pulls = true}},
      {"fixed-shares", {.adaptive_shares = true}},
      {"fixed-reach", {.adaptive_reach = true}},
      {"no-islands", {.islands = true}},
      {"no-restarts", {.restarts = true}}};
  return variants.at(name);
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3) throw std::invalid_argument("JOB SEEDS VARIANT [VARIANT ...]");
  const job::Job job = job::read_job(arguments[0]);
  const Settings& settings = job.settings;
  const auto objective = minimization::make_formula_objective(
      dynamic_cast<minimization::MinimizeJob&>(*job.kind).problem, Precision::float64);
  const std::vector<Range> box(objective->axes.begin(), objective->axes.end());
  const double target = objective->sign * settings.stop.target.value_or(not_a_number());
  const double most_ms = 1e3 * settings.stop.seconds.value_or(1);

  minimization::MinimaDevices devices(*objective, settings.device, settings.precision);
  const GradientOffer offer = devices.offer(true, false);
  const auto swarm_of = [&](Seed seed, int turn) {
    const MethodSize size = MinimaSwarm::size(
        {static_cast<int>(box.size()), turn, infinity<double>(), settings.swarm.particles, offer});
    return MinimaSwarm({box, {}, {seed, static_cast<Uint32>(turn)}, size.population, false, offer});
  };
  devices.advance(offer, swarm_of(0, 0).ask());

  for (const std::string& variant : std::span(arguments).subspan(2)) {
    const MinimaAblation without = variant_of(variant);
    for (Seed seed = 1; seed <= std::stoull(arguments[1]); ++seed) {
      const Stopwatch watch;
      auto best = infinity<double>();
      double gradients = 0;
      const auto is_over = [&] { return best <= target || watch.milliseconds() >= most_ms; };
      run_tasks(1, settings.threads.value_or(1), [&](std::size_t /*task*/) {
        for (int turn = 0; !is_over(); ++turn) {
          for (MinimaSwarm swarm = swarm_of(seed, turn); !is_over() && !swarm.is_done(0);) {
            gradients += swarm.batch_size();
            devices.advance(offer, swarm.ask(without));
            swarm.tell();
            best = std::min(best, swarm.best().cost);
          }
        }
      });
      fmt::print(R"({{"variant": "{}", "reached": {}, "seconds": {}, "gradients": {}}})"
                 "\n",
                 variant, best <= target, watch.milliseconds() / 1e3, gradients);
    }
  }
}

}  // namespace
}  // namespace swarmfit

int main(int count, char** arguments) try {
  swarmfit::run({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  std::fprintf(stderr, "minima_driver: %s\n", error.what());
  return 1;
}
