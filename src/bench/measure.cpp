// Shortens a task to fit a budget of time, and scales its timings back up.
#include "bench/measure.hpp"

#include <algorithm>

#include "backends/devices.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::bench {
namespace {

constexpr std::int64_t kFewestIterations = 8;  // with fewer, the start would dominate
constexpr double kRowsToFillAGpu = 16384;
constexpr double kRowsPerThread = 4;
constexpr int kMostPilots = 8;
constexpr double kMostGrowth = 32;  // from one pilot to the next, since a tiny run is timed badly

// With fewer rows part of the device would be idle, and the scaled time would be too long.
double fewest_rows(const Settings& settings) {
  if (settings.device.kind == DeviceKind::cuda) return kRowsToFillAGpu;
  const int threads = settings.threads.value_or(1);
  return settings.device.kind == DeviceKind::cpu && threads > 1 ? kRowsPerThread * threads : 1;
}

// Shortens a task to `evaluations`. Rows are cut first, since they are independent. Particles are
// cut last, since their number changes the memory traffic.
Extent cut(const Task& task, double evaluations) {
  Extent extent = extent_of(task.request);
  const auto shrink = [&]<class Count>(Count& count, double fewest) {
    const auto all = static_cast<double>(count);
    const double affordable = all * evaluations / extent.evaluations();
    count = static_cast<Count>(std::min(std::max(affordable, fewest), all));
    return affordable >= fewest;
  };
  if (shrink(extent.rows, fewest_rows(task.request.settings)) || task.keeps_swarm) return extent;
  if (!shrink(extent.iterations, kFewestIterations)) shrink(extent.particles, 1);
  return extent_of(resized(task.request, extent));
}

Extent guess_extent(const Workload& workload, const Task& task) {
  const Plan plan = workload.plan(task.request);
  const double work = task.budget_ms / 1e3 * backends::work_per_second(plan);
  return cut(task, work / plan.iteration_work() * plan.particles);
}

Trial run(const Workload& workload, const Task& task, const Extent& extent) {
  return (workload.*task.run)(resized(task.request, extent));
}

// The time that grows with the extent.
double busy_ms(const Workload& workload, const Timing& timing) {
  return workload.is_batch() ? timing.total_ms - timing.setup_ms : timing.search_ms;
}

// `start_ms` is the time to initialise the swarms, which does not grow with the iterations.
Timing scale_up(Timing timing, const Measurement& sizes, double longer, double start_ms) {
  const double rows = static_cast<double>(sizes.whole.rows) / static_cast<double>(sizes.ran.rows);
  const double particles = static_cast<double>(sizes.whole.particles) / sizes.ran.particles;
  const double start = std::min(start_ms, 0.9 * timing.search_ms);
  const double search = (start + (timing.search_ms - start) * longer) * particles;
  const double once = timing.setup_ms;
  timing.total_ms = once + (timing.total_ms - once + search - timing.search_ms) * rows;
  timing.upload_ms *= rows;
  timing.search_ms = search * rows;
  timing.polish_ms *= rows;
  timing.download_ms *= rows;
  timing.per_iteration_us = 1e3 * timing.search_ms / std::max(sizes.iterations, 1.0);
  return timing;
}

Measurement measure(const Workload& workload, const Task& task, const Extent& extent, int repeats) {
  const Trial first = run(workload, task, extent);
  std::vector<Timing> timings{first.timing};
  for (int repeat = 1; repeat < repeats; ++repeat) {
    const Trial trial = run(workload, task, extent);
    if (trial.costs != first.costs)
      throw MachineError("two runs with one seed gave different costs");
    timings.push_back(trial.timing);
  }

  Measurement result;
  result.whole = extent_of(task.request);
  result.ran = extent;
  result.iterations = first.iterations;
  result.cost = workload.sign() * median(first.costs);
  result.reached = first.reached;
  result.device = first.device;
  double start_ms = 0;
  if (extent.iterations < result.whole.iterations) {
    const double all = task.iterations.value_or(static_cast<double>(result.whole.iterations));
    result.iterations = std::max(all, first.iterations);
    start_ms = run(workload, task, {extent.rows, extent.particles, 0}).timing.search_ms;
  }
  const double longer = std::max(result.iterations / std::max(first.iterations, 1.0), 1.0);
  for (Timing& timing : timings) timing = scale_up(timing, result, longer, start_ms);

  const auto summarise = [&](double Timing::* field) {
    std::vector<double> values(timings.size());
    std::ranges::transform(timings, values.begin(), [&](const Timing& t) { return t.*field; });
    result.timing.*field = median(values);
    return Spread{std::ranges::min(values), std::ranges::max(values)};
  };
  for (const auto& [name, phase] : kTimingNames) summarise(phase);
  result.total_ms = summarise(&Timing::total_ms);
  result.search_ms = summarise(&Timing::search_ms);
  return result;
}

}  // namespace

Extent extent_of(const Request& request) {
  const SwarmSettings& swarm = request.settings.swarm;
  const int particles = swarm.particles.value_or(1);
  std::int64_t iterations =
      swarm.iterations.value_or(0) * (swarm.restarts.value_or(0) + std::int64_t{1});
  if (const auto evaluations = request.settings.stop.evaluations) {
    iterations = std::min(iterations, *evaluations / particles - 1);
  }
  return {request.rows, particles, iterations};
}

Request resized(Request request, const Extent& extent) {
  SwarmSettings& swarm = request.settings.swarm;
  if (extent.iterations < extent_of(request).iterations) {
    const std::int64_t each = swarm.iterations.value_or(1);
    swarm.restarts = static_cast<int>(std::max<std::int64_t>(extent.iterations / each - 1, 0));
    swarm.iterations = static_cast<int>(std::min(extent.iterations, each));
  }
  // Scale the budget of evaluations with the swarm, so that the iterations stay the same.
  if (auto& evaluations = request.settings.stop.evaluations) {
    const int particles = swarm.particles.value_or(1);
    if (extent.particles != particles) *evaluations = *evaluations / particles * extent.particles;
  }
  swarm.particles = extent.particles;
  request.rows = extent.rows;
  return request;
}

Request with_fixed_work(Request request) {
  Settings& settings = request.settings;
  settings.swarm.restarts = 0;
  settings.swarm.iterations = static_cast<int>(extent_of(request).iterations);
  settings.stop = {};
  settings.stop.stall = kStallOff;
  settings.polish = false;
  return request;
}

Extent affordable_extent(const Workload& workload, const Task& task) {
  const Extent whole = extent_of(task.request);
  Extent extent = guess_extent(workload, task);
  for (int pilot = 1;; ++pilot) {
    const double room = task.budget_ms / busy_ms(workload, run(workload, task, extent).timing);
    const Extent next = cut(task, extent.evaluations() * std::min(room, kMostGrowth));
    const bool close = room > 0.5 && room < 2 && next != whole;
    if (next == extent || close || pilot == kMostPilots) return extent;
    extent = next;
  }
}

Measurement measure_cold(const Workload& workload, const Task& task) {
  return measure(workload, task, guess_extent(workload, task), 1);
}

Measurement measure_warm(const Workload& workload, const Task& task, int repeats) {
  return measure(workload, task, affordable_extent(workload, task), repeats);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace swarmfit::bench
