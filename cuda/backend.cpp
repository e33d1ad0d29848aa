// The CUDA back end: it owns a batch in device memory, and queues the kernels that advance it.
#include "cuda/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <future>
#include <optional>
#include <utility>

#include "backends/gpu_choice.hpp"
#include "backends/simd/backend.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "cuda/jit/equations_source.hpp"
#include "cuda/jit/job_kernel.hpp"
#include "cuda/kernels/general.hpp"
#include "cuda/runtime/arena.hpp"
#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/event_timer.hpp"
#include "cuda/swarm_copy.hpp"
#include "formula/program.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {
namespace {

// In the order of Kernel.
constexpr std::array kKernelNames{"general", "block", "grid", "stream"};

template <class Real>
std::size_t swarms_in_device_memory(const Plan& plan, const Gpu& gpu, const Shape& shape,
                                    std::size_t wanted) {
  // A particle has three vectors, a cost and a flag. A row and its results are there in both
  // precisions.
  const double bytes = plan.particles * (3.0 * shape.pitch + 1.25) * sizeof(Real) +
                       (shape.form.row_size() + 2.0 * shape.pitch + 256) * 2 * sizeof(double);
  const double room = free_memory(2 * bytes * static_cast<double>(wanted));
  if (bytes > room) {
    throw MachineError(fmt::format(
        "swarm.particles: {} particles in {} dimensions need {:.1f} GB, and cuda:{} has {:.1f} GB "
        "free",
        plan.particles, shape.form.dimensions, bytes / 1e9, gpu.index, room / 1e9));
  }
  if (shape.kernel == Kernel::grid || shape.kernel == Kernel::stream) return 1;
  return std::clamp<std::size_t>(static_cast<std::size_t>(room / 2 / bytes), 1, wanted);
}

// One warp polishes a row in one launch, which cannot be sliced. If that may take seconds, the host
// does it where a watchdog would end the launch, or where the other warps would be idle anyway.
bool polishes_on_host(const Plan& plan, const Gpu& gpu) {
  constexpr double kMostWorkOfATrial = 1e8;  // about 10 ms of a warp
  const bool is_long = plan.polish_work() * gpu.float64_ratio / 2 > kMostWorkOfATrial;
  return is_long && (gpu.has_watchdog || std::cmp_less(plan.problem.rows, gpu.multiprocessors));
}

// An array on the device, with the pinned one that it is uploaded through.
template <class T>
struct Uploaded {
  T* pinned = nullptr;
  T* on_device = nullptr;

  // The last upload must have ended.
  void upload(std::span<const T> values, const Queue& queue) const {
    std::ranges::copy(values, pinned);
    copy(on_device, pinned, values.size(), queue);
  }
};

template <class Real>
class CudaBackend final : public backends::Backend {
 public:
  CudaBackend(const Plan& plan, std::size_t rows, const Gpu& gpu, const Shape& shape)
      : gpu_(gpu),
        shape_(shape),
        capacity_(swarms_in_device_memory<Real>(plan, gpu, shape, rows)),
        row_size_(shape.form.row_size()),
        most_head_size_(plan.problem.head_size),
        record_size_(plan.problem.record_size()),
        polish_work_(plan.polish_work()),
        threads_(plan.threads),
        integration_(plan.problem.integration) {
    load_kernels(plan);
    allocate(plan);
  }

  // The next user of the memory must not meet our kernels in it.
  ~CudaBackend() override { static_cast<void>(cudaStreamSynchronize(queue_.get())); }

  [[nodiscard]] std::string name() const override {
    const bool lacks_compiler = shape_.kernel != Kernel::general && !job_kernel_;
    return fmt::format(
        "cuda:{} ({}, {})", gpu_.index, gpu_.name,
        lacks_compiler ? "general kernel, for lack of NVRTC"
                       : kKernelNames.at(static_cast<int>(shape_.kernel)) + std::string(" kernel"));
  }

  [[nodiscard]] std::size_t capacity() const override { return capacity_; }

  // The kernels keep one seed for the whole batch.
  [[nodiscard]] bool mixes_seeds() const override { return false; }

  std::span<double> staging() override {
    uploaded_rows_ = 0;
    timer_.collect();  // the last batch's copy may still be reading it
    // Pinning is slow, and a job that packs on the GPU never asks for this.
    if (staging_memory_.data() == nullptr) {
      staging_memory_.take<double>(capacity_ * row_size_ + 1);
      staging_memory_.allocate();
      staging_ = staging_memory_.take<double>(capacity_ * row_size_ + 1);
    }
    return {staging_, capacity_ * row_size_};
  }

  void stage(const backends::PickedRows& picked) override {
    ensure(picked.picks.size() <= capacity_ && picked.head_size() <= most_head_size_,
           "picks within the back end's capacity");
    uploaded_rows_ = picked.picks.size();
    batch_.swarms = static_cast<int>(uploaded_rows_);
    timer_.collect();
    timer_.time("upload", timing_.upload_ms, [&] {
      picks_.upload(picked.picks, queue_);
      heads_.upload(picked.heads, queue_);
      const auto head_size = static_cast<int>(picked.head_size());
      General<Real>::gather(batch_, {picked.rows, picks_.on_device, heads_.on_device, head_size},
                            wide_rows_, rows_, queue_.get());
    });
  }

  void load(std::span<const Stream> streams) override {
    const std::size_t rows = streams.size();
    ensure(rows > 0 && rows <= capacity_, "a batch within the back end's capacity");
    batch_.swarms = static_cast<int>(rows);
    batch_.seed = streams.front().seed;
    std::vector<Uint32> numbers(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      ensure(streams[i].seed == batch_.seed, "one seed for a whole batch on a GPU");
      numbers[i] = streams[i].row;
    }
    timer_.time("upload", timing_.upload_ms, [&] {
      copy(row_numbers_, numbers.data(), rows, queue_);
      if (rows <= uploaded_rows_) return;
      uploaded_rows_ = rows;
      copy(wide_rows_, staging_, rows * row_size_, queue_);
      convert(wide_rows_, rows_, Index{batch_.swarms} * shape_.form.row_size(), queue_.get());
    });
  }

  void start(std::span<const int> limits) override {
    ensure(std::ssize(limits) == batch_.swarms, "a limit for each loaded row");
    timer_.time("upload", timing_.upload_ms,
                [&] { copy(limits_, limits.data(), limits.size(), queue_); });
    timer_.time("start", timing_.search_ms,
                [&] { General<Real>::start(batch_, evaluation_, limits_, bests_, queue_.get()); });
  }

  void advance(int iterations) override {
    timer_.time("search", timing_.search_ms, [&] {
      if (job_kernel_) {
        job_kernel_->advance(batch_, iterations, queue_);
        return;
      }
      for (int i = 0; i < iterations; ++i)
        General<Real>::iterate(batch_, evaluation_, bests_, queue_.get());
    });
  }

  std::span<const double> polish(int evaluations, double most_ms) override {
    if (host_polisher_) return polish_on_host(evaluations);
    ensure(polisher_ != nullptr, "a problem with a polish");
    timer_.time("polish", timing_.polish_ms, [&] {
      convert(batch_.leaders, wide_leaders_, Index{batch_.swarms} * batch_.pitch, queue_.get());
      const int at_once = rows_in_a_launch(evaluations);
      for (Index first = 0; first < batch_.swarms; first += at_once) {
        polisher_({.swarms = std::min(at_once, batch_.swarms - static_cast<int>(first)),
                   .evaluations = evaluations,
                   .most_ms = most_ms,
                   .constants = wide_constants_,
                   .rows = wide_rows_ + first * row_size_,
                   .leaders = wide_leaders_ + first * batch_.pitch,
                   .pitch = batch_.pitch,
                   .limits = limits_ + first,
                   .records = records_ + first * record_size_},
                  queue_.get());
      }
    });
    const std::size_t count = batch_.swarms * record_size_;
    timer_.time("download", timing_.download_ms,
                [&] { copy(host_records_, records_, count, queue_); });
    timer_.collect();
    return {host_records_, count};
  }

  std::vector<Progress<double>> progress() override {
    timer_.time("download", timing_.download_ms,
                [&] { copy(host_progress_, batch_.progress, batch_.swarms, queue_); });
    timer_.collect();
    std::vector<Progress<double>> result(batch_.swarms);
    std::transform(host_progress_, host_progress_ + batch_.swarms, result.begin(),
                   backends::converted<double, Real>);
    return result;
  }

  std::vector<double> leader(std::size_t swarm) override {
    std::vector<Real> point(batch_.form.dimensions);
    timer_.time("download", timing_.download_ms, [&] {
      copy(point.data(), batch_.leaders + swarm * batch_.pitch, point.size(), queue_);
    });
    timer_.collect();
    return {point.begin(), point.end()};
  }

  std::vector<backends::SwarmState> states() override {
    return SwarmCopy(batch_, queue_).download(progress());
  }

  void restore(std::span<const backends::SwarmState> states,
               std::span<const Progress<double>> progress) override {
    SwarmCopy(batch_, queue_).upload(states, progress);
  }

  Timing timing() override {
    Cycles cycles{};
    if (shape_.counts_cycles) {
      copy(&cycles, batch_.cycles, 1, queue_);
      wait(queue_);
    }
    if (integration_) collect_tally(module_.value(), queue_.get(), *integration_->tally);
    timer_.collect();
    const auto mean = [&](Phase phase) {
      return static_cast<double>(cycles[phase]) /
             static_cast<double>(std::max(cycles[kIterations], Index{1}));
    };
    timing_.move_cycles = mean(kMove);
    timing_.evaluate_cycles = mean(kEvaluate);
    timing_.reduce_cycles = mean(kReduce);
    return timing_;
  }

 private:
  // A display's watchdog ends a launch that takes seconds. Even if every row uses all its
  // evaluations, a launch of so many takes about a quarter of one.
  [[nodiscard]] int rows_in_a_launch(int evaluations) const {
    constexpr double kWorkOfAnH100 = 1e12;
    const double work = kWorkOfAnH100 / backends::slowness(gpu_, Precision::float64);
    // Fewer warps would leave the GPU idle, and end no sooner.
    constexpr double kWarpsOfAMultiprocessor = 8;
    return static_cast<int>(std::clamp<double>(work / polish_work_ / (evaluations + 1),
                                               kWarpsOfAMultiprocessor * gpu_.multiprocessors,
                                               1 << 30));
  }

  std::span<const double> polish_on_host(int evaluations) {
    std::vector<double> rows(batch_.swarms * row_size_);
    std::vector<Real> leaders(std::size_t{1} * batch_.swarms * batch_.pitch);
    copy(rows.data(), wide_rows_, rows.size(), queue_);
    copy(leaders.data(), batch_.leaders, leaders.size(), queue_);
    const std::vector<Progress<double>> swarms = progress();
    const std::vector<double> points(leaders.begin(), leaders.end());
    const HostPhase phase(timing_.polish_ms);
    in_parallel(swarms.size(), threads_, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        if (swarms[i].limit < 0) continue;
        host_polisher_(&rows[i * row_size_], &points[i * batch_.pitch], evaluations,
                       host_records_ + i * record_size_);
      }
    });
    return {host_records_, swarms.size() * record_size_};
  }

  void load_kernels(const Plan& plan) {
    const HostPhase phase(timing_.compile_ms);
    const bool is_formula = shape_.form.kind == ObjectiveKind::formula;
    // The search's kernels compile on another thread while this one prepares the polish.
    std::future<std::optional<Module>> found;
    if (const std::string source = kernel_source(shape_, plan); !source.empty()) {
      found = std::async(plan.problem.polish ? std::launch::async : std::launch::deferred,
                         Module::find, source, kernel_data(shape_, plan), gpu_);
    }
    if (polishes_on_host(plan, gpu_)) {
      host_problem_ = plan.problem;
      host_polisher_ =
          plan.problem.polish->on_cpu(host_problem_, backends::simd::available_kernels().front());
    } else if (plan.problem.polish) {
      polisher_ = plan.problem.polish->on_gpu(plan.problem, gpu_, capacity_);
    }
    if (found.valid()) module_ = is_formula ? Module::require(found.get(), gpu_) : found.get();
    evaluation_ = {is_formula ? module_.value().kernel("evaluate_job")
                              : General<Real>::evaluator(shape_.form.kind),
                   plan.problem.black_box_on_gpu};
    evaluation_.integrates = integration_ != nullptr;
    General<Real>::preload(evaluation_.kernel);
    if (module_ && shape_.kernel != Kernel::general)
      job_kernel_.emplace(*module_, shape_, gpu_, plan.particles);
  }

  void allocate(const Plan& plan) {
    const Rules<Real> rules(plan);
    lay_out(plan, rules);
    device_memory_.allocate();
    pinned_memory_.allocate();
    lay_out(plan, rules);
    // Kernels also compute on padding and on idle swarms, so it is all zeroed.
    SWARMFIT_CUDA(cudaMemsetAsync(device_memory_.data(), 0, device_memory_.used(), queue_.get()));
    copy(wide_constants_, plan.problem.constants.data(), plan.problem.constants.size(), queue_);
    copy(constants_, rules.constants.data(), rules.constants.size(), queue_);
    copy(intervals_, rules.intervals.data(), rules.intervals.size(), queue_);
    wait(queue_);
  }

  template <class T>
  T* on_device(std::size_t count) {
    return device_memory_.take<T>(count);
  }

  void lay_out(const Plan& plan, const Rules<Real>& rules) {
    const std::size_t particles = capacity_ * plan.particles;
    const std::size_t leaders = capacity_ * shape_.pitch;
    picks_ = {pinned_memory_.take<int>(capacity_), on_device<int>(capacity_)};
    heads_ = {pinned_memory_.take<double>(capacity_ * most_head_size_),
              on_device<double>(capacity_ * most_head_size_)};
    host_progress_ = pinned_memory_.take<Progress<Real>>(capacity_);
    host_records_ = pinned_memory_.take<double>(capacity_ * record_size_);
    wide_constants_ = on_device<double>(plan.problem.constants.size());
    constants_ = on_device<Real>(rules.constants.size());
    intervals_ = on_device<Interval<Real>>(rules.intervals.size());
    wide_rows_ = on_device<double>(capacity_ * row_size_);
    rows_ = on_device<Real>(capacity_ * row_size_);
    row_numbers_ = on_device<Uint32>(capacity_);
    limits_ = on_device<int>(capacity_);
    bests_ = on_device<Candidate<Real>>(capacity_ * General<Real>::segments(plan.particles));
    wide_leaders_ = on_device<double>(leaders);
    records_ = on_device<double>(capacity_ * record_size_);
    if (const auto& program = plan.problem.formula.program; program && program->spans_curve) {
      constexpr std::size_t kWarps = Evaluation::kThreads / kWarp;
      const std::size_t of_block = kWarps * program->array_size;
      evaluation_.scratch_blocks = blocks_with_arrays(gpu_, particles, kWarps, of_block);
      evaluation_.scratch = on_device<Real>(evaluation_.scratch_blocks * of_block);
    }
    batch_ = {.form = shape_.form,
              .motion = rules.motion,
              .stop = rules.stop,
              .topology = plan.topology,
              .boundary = plan.boundary,
              .swarms = 0,
              .particles = plan.particles,
              .pitch = shape_.pitch,
              .seed = 0,
              .intervals = intervals_,
              .constants = constants_,
              .rows = rows_,
              .row_numbers = row_numbers_,
              .position = on_device<Real>(particles * shape_.pitch),
              .velocity = on_device<Real>(particles * shape_.pitch),
              .best = on_device<Real>(particles * shape_.pitch),
              .best_cost = on_device<Real>(particles),
              .leaders = on_device<Real>(leaders),
              .progress = on_device<Progress<Real>>(capacity_),
              .at_best = on_device<bool>(shape_.kernel == Kernel::stream ? particles : 0),
              .cycles = on_device<Cycles>(1)};
  }

  Gpu gpu_;
  Shape shape_;
  std::size_t capacity_;
  std::size_t row_size_;
  std::size_t most_head_size_;
  std::size_t record_size_;
  double polish_work_;
  int threads_;
  std::shared_ptr<const Integration> integration_;
  std::size_t uploaded_rows_ = 0;  // of those that are staged now
  Queue queue_ = make_queue();
  EventTimer timer_{queue_};
  Timing timing_;

  // The pointers below, and those of the batch, point into these. "Wide" arrays are in float64.
  Arena pinned_memory_{Memory::pinned};
  Arena staging_memory_{Memory::pinned};
  Arena device_memory_{Memory::device};
  Batch<Real> batch_{};
  double* staging_ = nullptr;
  Uploaded<int> picks_;
  Uploaded<double> heads_;
  Progress<Real>* host_progress_ = nullptr;
  double* host_records_ = nullptr;
  Interval<Real>* intervals_ = nullptr;
  Real* constants_ = nullptr;
  double* wide_constants_ = nullptr;
  double* wide_rows_ = nullptr;
  Real* rows_ = nullptr;
  Uint32* row_numbers_ = nullptr;
  int* limits_ = nullptr;
  Candidate<Real>* bests_ = nullptr;
  double* wide_leaders_ = nullptr;
  double* records_ = nullptr;

  std::optional<Module> module_;
  Evaluation evaluation_;
  std::optional<JobKernel<Real>> job_kernel_;
  GpuPolisher polisher_;
  Problem host_problem_;
  CpuPolisher host_polisher_;
};

}  // namespace

std::unique_ptr<backends::Backend> make_backend(const Plan& plan, std::size_t rows, const Gpu& gpu,
                                                const Shape& shape) {
  return backends::make_in_precision<CudaBackend>(plan, rows, gpu, shape);
}

std::unique_ptr<backends::Backend> make_backend(const Plan& plan, std::size_t rows, int index) {
  ensure(!plan.problem.is_black_box() || (plan.problem.black_box_on_gpu && rows == 1),
         "a device functor and one row for a black box on a GPU");
  const Gpu gpu = open_gpu(index);
  return make_backend(plan, rows, gpu, choose_shape(plan, gpu));
}

}  // namespace swarmfit::gpu
