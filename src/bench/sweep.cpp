// Times a job at sizes that grow by a constant factor.
#include <fmt/format.h>

#include <algorithm>

#include "backends/devices.hpp"
#include "bench/benchmark.hpp"
#include "bench/verify.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::bench {
namespace {

constexpr std::size_t kGrowth = 4;
constexpr std::size_t kMostRows = 1 << 22;
constexpr std::size_t kFewestParticles = 16;
constexpr std::size_t kMostElements = 1 << 26;
constexpr int kMostRepeats = 3;
constexpr double kBudgetShare = 0.25;  // there are many points

Request at_size(const Workload& workload, Request request, std::size_t size) {
  if (workload.is_batch()) {
    request.rows = size;
  } else {
    request.settings.swarm.particles = static_cast<int>(size);
  }
  return request;
}

std::size_t largest_size(const Findings& findings) {
  if (findings.is_batch) return kMostRows;
  const std::size_t particles = kMostElements / findings.plan.problem.form.dimensions;
  return std::min<std::size_t>(particles, findings.plan.evaluations.value_or(kMostElements));
}

// Whether to stop, because larger sizes would only scale the same runs up further.
bool has_answered(const Sweep& sweep) {
  const SweepPoint& last = sweep.points.back();
  if (last.cpu && last.gpu) {
    return last.cpu->scaled() && sweep.crossover(true) && last.automatic.kind == DeviceKind::cuda;
  }
  return (last.cpu && last.cpu->scaled()) || (last.gpu && last.gpu->scaled());
}

}  // namespace

void sweep(const Workload& workload, Findings& findings, const runtime::Observer& observer) {
  const Contender* cpu = findings.find("cpu");
  const auto first_gpu = std::ranges::find(findings.contenders, DeviceKind::cuda, &Contender::kind);
  const Contender* gpu = first_gpu == findings.contenders.end() ? nullptr : &*first_gpu;
  if (cpu == nullptr && gpu == nullptr) return;
  Sweep& sweep = findings.sweep;
  if (gpu != nullptr) {
    sweep.gpu = gpu->name;
    sweep.gpu_startup_ms = gpu->startup_ms();
  }

  const auto time = [&](const Contender& contender, std::size_t size,
                        std::optional<double> iterations) {
    const Task task{.request = at_size(workload, contender.request, size),
                    .budget_ms = 1e3 * kBudgetShare * findings.options.seconds,
                    .iterations = iterations};
    // Another size may take another kernel.
    check_step(workload, task.request);
    return measure_warm(workload, task, std::min(findings.options.repeats, kMostRepeats));
  };

  const std::size_t largest = largest_size(findings);
  for (std::size_t size = findings.is_batch ? 1 : kFewestParticles; size <= largest;
       size *= kGrowth) {
    if (observer.warn) observer.warn(fmt::format("sweep: size {}", size));
    const Request& request = (cpu != nullptr ? cpu : gpu)->request;
    const Plan plan = workload.plan(at_size(workload, request, size));
    SweepPoint point{size,
                     {backends::choose_gpu(plan).is_taken ? DeviceKind::cuda : DeviceKind::cpu, 0},
                     {},
                     {}};
    try {
      if (gpu != nullptr) point.gpu = time(*gpu, size, std::nullopt);
      const auto iterations = point.gpu ? point.gpu->known_iterations() : std::nullopt;
      if (cpu != nullptr) point.cpu = time(*cpu, size, iterations);
    } catch (const MachineError& error) {
      const bool on_gpu = gpu != nullptr && !point.gpu;
      findings.failures.push_back(
          {fmt::format("{} at size {}", on_gpu ? sweep.gpu : "cpu", size), error.what()});
      return;
    }
    sweep.points.push_back(point);
    if (has_answered(sweep)) return;
  }
}

}  // namespace swarmfit::bench
