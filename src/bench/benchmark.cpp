// The stages of a benchmark: check and time each device, race them to one cost, and sweep the
// sizes.
#include "bench/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "bench/cpu_limits.hpp"
#include "bench/verify.hpp"
#include "cuda/backend.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::bench {
namespace {

constexpr double kCheckBudgetShare = 0.25;  // the check takes several runs

class Benchmark {
 public:
  Benchmark(const Workload& workload, const runtime::Observer& observer, Findings& findings)
      : workload_(workload), observer_(observer), findings_(findings) {}

  void run() {
    findings_.plan = workload_.plan(request_on({DeviceKind::reference, 0}, 1));
    for (Contender& contender : line_up()) {
      announce(contender.name);
      try {
        examine(contender);
        findings_.contenders.insert(findings_.contenders.begin(), std::move(contender));
      } catch (const MachineError& error) {
        findings_.failures.push_back({contender.name, error.what()});
      }
    }
    if (findings_.contenders.empty()) return;
    announce("time to the same quality");
    race();
    if (options_.sweep) sweep(workload_, findings_, observer_);
  }

 private:
  void announce(const std::string& stage) const {
    if (observer_.warn) observer_.warn("bench: " + stage);
  }

  [[nodiscard]] Request request_on(Device device, std::optional<int> threads) const {
    Request request{workload_.job().settings, findings_.rows};
    request.settings.device = device;
    request.settings.threads = threads;
    return request;
  }

  // The fastest go first. Their runs show how long a whole search is, which is needed to scale up
  // the shortened runs of slower devices.
  std::vector<Contender> line_up() {
    const Settings& settings = workload_.job().settings;
    const auto wanted = [&](DeviceKind kind) {
      return settings.device.kind == kind || settings.device.kind == DeviceKind::automatic;
    };
    std::vector<Contender> contenders;
    const auto enter = [&](std::string name, Device device, std::optional<int> threads) {
      Contender& contender = contenders.emplace_back();
      contender.name = std::move(name);
      contender.request = request_on(device, threads);
    };
    if (wanted(DeviceKind::cuda)) {
      for (const int index : gpus_to_time(settings.device)) {
        enter(fmt::format("cuda:{}", index), {DeviceKind::cuda, index}, settings.threads);
      }
    }
    if (wanted(DeviceKind::cpu)) {
      enter("cpu", {DeviceKind::cpu, 0}, settings.threads);
      if (settings.threads > 1) enter("cpu-1", {DeviceKind::cpu, 0}, 1);
    }
    if (wanted(DeviceKind::reference)) enter("reference", {DeviceKind::reference, 0}, 1);
    return contenders;
  }

  std::vector<int> gpus_to_time(Device wanted) {
    const HostPhase phase(driver_ms_);
    const gpu::Survey& survey = gpu::survey();
    findings_.gpu_obstacle = survey.obstacle;
    if (wanted.kind == DeviceKind::cuda) return {wanted.index};
    std::vector<int> indices;
    for (const gpu::Gpu& gpu : survey.gpus) indices.insert(indices.begin(), gpu.index);
    return indices;
  }

  void examine(Contender& contender) {
    const Request& request = contender.request;
    const bool on_gpu = contender.kind() == DeviceKind::cuda;
    const Task job{.request = request, .budget_ms = budget_ms_, .iterations = iterations_};

    // The checks would warm the device up, so this run precedes them. It is dropped if they fail.
    contender.cold = measure_cold(workload_, job);
    if (on_gpu) {
      contender.cold.timing.setup_ms += driver_ms_;
      contender.cold.timing.total_ms += driver_ms_;
    }
    contender.step_error = check_step(workload_, request);
    contender.checked_cost = quality().check(request);

    contender.warm = measure_warm(workload_, job, options_.repeats);
    if (!iterations_) iterations_ = contender.warm.known_iterations();
    const Task equal_work{with_fixed_work(request), &Workload::search, budget_ms_};
    contender.equal_work = measure_warm(workload_, equal_work, options_.repeats);
    contender.limits = limits_of(request.settings);
    if (on_gpu && options_.cycles) {
      Request counted = resized(request, contender.warm.ran);
      counted.settings.count_cycles = true;
      contender.cycles = workload_.solve(counted).timing;
    }
  }

  const QualityCheck& quality() {
    if (quality_) return *quality_;
    const QualityCheck& check = quality_.emplace(
        workload_, request_on({DeviceKind::reference, 0}, 1), kCheckBudgetShare * budget_ms_);
    findings_.checked = check.extent();
    findings_.cost_limit = check.limit();
    return check;
  }

  backends::Limits limits_of(const Settings& settings) {
    if (settings.device.kind == DeviceKind::cuda) {
      return gpu::measure_limits(settings.device.index, settings.precision);
    }
    const int threads = settings.threads.value_or(1);
    if (threads > 1) return measure_cpu_limits(threads, settings.precision);
    if (!one_thread_) one_thread_ = measure_cpu_limits(1, settings.precision);
    return *one_thread_;
  }

  // A search that is short enough for the reference to finish.
  [[nodiscard]] Request race_request(const Contender& contender) const {
    Extent extent = findings_.checked;
    extent.rows = findings_.rows;
    return with_fixed_work(resized(contender.request, extent));
  }

  // The target is the worst final cost of any device, so that each reaches it when run again with
  // the same seed.
  void race() {
    double target = -infinity<double>();
    for (const Contender& contender : findings_.contenders) {
      Request request = race_request(contender);
      request.rows = std::min<std::size_t>(request.rows, QualityCheck::kRuns);
      target = std::max(target, std::ranges::max(workload_.search(request).costs));
    }
    findings_.target = workload_.sign() * target;
    for (Contender& contender : findings_.contenders) {
      Task task{race_request(contender), &Workload::search, budget_ms_, true};
      task.request.settings.stop.target = findings_.target;
      contender.same_quality = measure_warm(workload_, task, options_.repeats);
    }
  }

  const Workload& workload_;
  const runtime::Observer& observer_;
  Findings& findings_;
  const Options& options_ = findings_.options;
  double budget_ms_ = 1e3 * options_.seconds;
  double driver_ms_ = 0;
  std::optional<double> iterations_;
  std::optional<QualityCheck> quality_;
  std::optional<backends::Limits> one_thread_;
};

}  // namespace

Findings run_benchmark(const Workload& workload, const Options& options,
                       const runtime::Observer& observer) {
  Findings findings;
  findings.job = workload.job();
  findings.options = options;
  findings.rows = options.rows.value_or(workload.rows());
  findings.is_batch = workload.is_batch();
  try {
    Benchmark(workload, observer, findings).run();
  } catch (const Interrupted&) {
    findings.interrupted = true;
  }
  return findings;
}

}  // namespace swarmfit::bench
