// A rough model of how long each device takes for a plan.
#include "backends/devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/reference/backend.hpp"
#include "backends/reference/minima.hpp"
#include "backends/reference/rows.hpp"
#include "backends/simd/backend.hpp"
#include "backends/simd/minima.hpp"
#include "backends/simd/rows.hpp"
#include "cuda/backend.hpp"
#include "cuda/rows_backend.hpp"
#include "formula/program.hpp"

namespace swarmfit::backends {
namespace {

// Rounded from docs/reference/performance.md. They are constants, and not measured at each start,
// because a job must choose the same device every time for its seed to repeat.
constexpr double kReferenceRate = 3e9;
constexpr double kSimdRate = 30e9;  // one thread, float32
constexpr double kGpuRate = 10e12;
constexpr double kGpuStartSeconds = 0.5;
constexpr double kGpuIterationSeconds = 0.5e-6;
constexpr double kLeastWorkPerThread = 1e5;  // in an iteration of a swarm that threads share
constexpr double kCompileSeconds = 0.5;
constexpr double kCompileSecondsPerNode = 1e-3;

// A CPU worker's batch stays in its core's cache, and is short enough to even out the job's end.
// GPU workers fill the device together, and each has pinned memory, which is slow to get.
constexpr double kCpuWorkerBytes = 1e6;
constexpr double kCpuWorkerSeconds = 0.01;
constexpr double kGpuWorkerRowBytes = 4e6;
constexpr double kGpuWorkerSwarmBytes = 8e6;
constexpr int kMostGpuWorkers = 16;
constexpr double kFewestChunksOfAWorker = 4;
constexpr double kFewestProblemsForGpuWorkers = 1e5;

// What a usual search takes: trial points of its polish, and iterations as a multiple of the stall.
constexpr int kPolishSteps = 8;
constexpr double kStallsPerSearch = 10;

double likely_iterations(const Plan& plan) {
  double iterations = std::min<double>(plan.iterations, kStallsPerSearch * plan.stop.stall);
  if (plan.evaluations) {
    iterations = std::min(iterations, static_cast<double>(*plan.evaluations) / plan.particles);
  }
  return iterations + 1;
}

double row_work(const Plan& plan) {
  return likely_iterations(plan) * plan.iteration_work() +
         (plan.polish ? kPolishSteps : 1) * plan.polish_work();
}

double rate_on(DeviceKind kind, const Plan& plan) {
  const double share = plan.precision == Precision::float32 ? 1 : 0.5;
  if (kind == DeviceKind::reference) return kReferenceRate;
  if (kind == DeviceKind::cuda) return share * kGpuRate;
  const double pieces =
      std::max(static_cast<double>(plan.problem.rows), plan.iteration_work() / kLeastWorkPerThread);
  return share * kSimdRate * std::min<double>(plan.threads, pieces);
}

// As if the kernel were not in the cache, because the cache must not change the choice.
double compile_seconds(const Problem& problem) {
  const auto& program = problem.formula.program;
  return program
             ? kCompileSeconds + kCompileSecondsPerNode * static_cast<double>(program->nodes.size())
             : 0;
}

// A short batch bounds what an interrupt loses. A GPU needs many rows to fill it.
std::size_t chunk_rows(const Plan& plan) {
  if (plan.problem.is_black_box()) return 1;
  if (plan.workers.rows > 0) return std::min(plan.workers.rows, plan.problem.rows);
  constexpr double kSeconds = 0.25;
  constexpr double kBytes = 64e6;
  const bool on_gpu = plan.device.kind == DeviceKind::cuda;
  const int threads = plan.device.kind == DeviceKind::cpu ? plan.threads : 1;
  const double least = on_gpu ? 16384 : threads;
  const double most = on_gpu ? 32768 : 4096;
  const double in_time = std::max(kSeconds * work_per_second(plan) / row_work(plan), least);
  const double in_memory = kBytes / (8.0 * (plan.problem.form.row_size() + 1));
  const double rows = std::min({in_time, in_memory, most, static_cast<double>(plan.problem.rows)});
  return std::max<std::size_t>(static_cast<std::size_t>(rows), 1);
}

}  // namespace

std::string gpu_obstacle(const Problem& problem) {
  // Each thread keeps the arrays in its local memory, which the driver sets aside for all the
  // threads that a GPU can hold. This many doubles take 9 GB of an H100.
  constexpr int kMostArrayElements = 4096;
  const auto& program = problem.formula.program;
  const int elements = program && !program->spans_curve ? program->array_size : 0;
  if (elements <= kMostArrayElements) return "";
  return fmt::format(
      "the formula's inner sums and indexed vectors have {} elements, and a GPU keeps at most {}",
      elements, kMostArrayElements);
}

double seconds_on(const gpu::Gpu& gpu, const Plan& plan) {
  // The polish is always in float64.
  const double search = likely_iterations(plan) * plan.iteration_work();
  const double work = search * slowness(gpu, plan.precision) +
                      (row_work(plan) - search) * slowness(gpu, Precision::float64);
  return kGpuStartSeconds + compile_seconds(plan.problem) +
         std::max(static_cast<double>(plan.problem.rows) * work / rate_on(DeviceKind::cuda, plan),
                  likely_iterations(plan) * kGpuIterationSeconds);
}

GpuChoice choose_gpu(const Plan& plan) {
  if (!gpu_obstacle(plan.problem).empty()) return {};
  const double whole_on_cpu =
      static_cast<double>(plan.problem.rows) * row_work(plan) / rate_on(DeviceKind::cpu, plan);
  const double on_cpu = std::min(whole_on_cpu, plan.seconds.value_or(1e9));
  // A search that runs until its deadline gets further on a faster GPU, if there is time to start
  // it.
  const bool time_limited = on_cpu < whole_on_cpu && on_cpu > 4 * kGpuStartSeconds;
  const auto is_faster = [&](const gpu::Gpu& gpu) {
    return seconds_on(gpu, plan) < (time_limited ? whole_on_cpu : on_cpu);
  };
  if (!is_faster({.name = "H100", .multiprocessors = kMultiprocessorsOfH100})) return {};
  const double swarm_bytes = 3.5 * plan.particles * plan.problem.form.dimensions *
                             (plan.precision == Precision::float32 ? 4 : 8);
  return choose_gpu({plan.problem.formula.program != nullptr, swarm_bytes}, is_faster);
}

Workers workers_for(const Plan& plan, std::size_t problems, int ranks) {
  // A worker's chunk is not saved in flight, and a deadline is divided among chunks in turn.
  constexpr double kLongestChunkSeconds = 1;
  if (plan.seconds || plan.device.kind == DeviceKind::reference) return {};
  const auto count = static_cast<double>(std::max<std::size_t>(problems, 1));
  const double job_seconds =
      static_cast<double>(plan.problem.rows) * row_work(plan) / work_per_second(plan);
  if (ranks > 1) {
    // Rank 0 must be free to take in the others' rows, so a worker solves its share.
    const double chunks = count / static_cast<double>(chunk_rows(plan));
    const bool gains = chunks > ranks && job_seconds / chunks < kLongestChunkSeconds;
    return gains ? Workers{1, plan.threads} : Workers{};
  }
  const bool on_gpu = plan.device.kind == DeviceKind::cuda;
  const int workers = on_gpu ? std::min(plan.threads, kMostGpuWorkers) : plan.threads;
  const double largest_chunk = count / (kFewestChunksOfAWorker * workers);
  const bool is_large = on_gpu ? count >= kFewestProblemsForGpuWorkers
                               : largest_chunk >= 1 && job_seconds > kCpuWorkerSeconds;
  if (!is_large || (on_gpu && workers == 1)) return {};

  const double problem_seconds = job_seconds / count * workers;
  const double row_bytes = sizeof(double) * (plan.problem.form.row_size() + 1.0);
  const double swarm_bytes = 3.0 * sizeof(float) * plan.particles * plan.problem.form.dimensions;
  const double best =
      on_gpu ? std::min(kGpuWorkerRowBytes / row_bytes, kGpuWorkerSwarmBytes / swarm_bytes)
             : std::min(kCpuWorkerBytes / (row_bytes + swarm_bytes),
                        kCpuWorkerSeconds / problem_seconds);
  const double rows = std::clamp(best, 1.0, largest_chunk);
  if (rows * problem_seconds > kLongestChunkSeconds) return {};
  // One thread needs no worker, but gains from the same small batches.
  return {workers == 1 ? 0 : workers, plan.threads / workers, static_cast<std::size_t>(rows)};
}

std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t most_rows) {
  // Only the sizes follow `most_rows`. The CPU back ends need the job's own rows for `abandoned`.
  Plan sized = plan;
  sized.problem.rows = std::max<std::size_t>(most_rows, 1);
  const std::size_t rows = chunk_rows(sized);
  // The particles of a SIMD pack cannot each take their own steps.
  const bool integrates = plan.problem.integration && plan.device.kind == DeviceKind::cpu;
  if (plan.device.kind == DeviceKind::reference || integrates)
    return reference::make_backend(plan, rows);
  if (plan.device.kind == DeviceKind::cuda)
    return gpu::make_backend(sized, rows, plan.device.index);
  return simd::make_backend(plan, rows);
}

std::unique_ptr<MinimaBackend> make_minima_backend(const MeritProblem& problem, Device device,
                                                   Precision precision) {
  if (device.kind == DeviceKind::reference)
    return reference::make_minima_backend(problem, precision);
  if (device.kind == DeviceKind::cuda)
    return gpu::make_minima_backend(problem, precision, device.index);
  return simd::make_minima_backend(problem, precision);
}

std::unique_ptr<RowBackend> make_row_backend(const MeritProblem& problem, Device device,
                                             int threads) {
  if (device.kind == DeviceKind::reference) return reference::make_row_backend(problem);
  if (device.kind == DeviceKind::cuda) return gpu::make_row_backend(problem, device.index);
  return simd::make_row_backend(problem, threads);
}

double work_per_second(const Plan& plan) { return rate_on(plan.device.kind, plan); }

}  // namespace swarmfit::backends
