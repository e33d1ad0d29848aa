// Compiles the swarm of minima for a job, and launches it once for each epoch.
#include "cuda/minima_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "cuda/jit/module.hpp"
#include "cuda/runtime/devices.hpp"
#include "formula/program.hpp"

namespace swarmfit::gpu {
namespace {

template <class Real>
class CudaMinima final : public backends::MinimaBackend {
 public:
  CudaMinima(const MeritProblem& problem, const Gpu& gpu, const MeritKernel& kernel)
      : gpu_(gpu),
        shape_(kernel.shape),
        module_(machine_code(kernel.source, gpu.architecture)),
        kernel_(module_.kernel("minima_job")),
        axes_(device_copy<UnitAxis<Real>>(problem.unit_axes<Real>(), queue_)),
        places_(device_copy<int>(kernel.places, queue_)) {
    const std::vector<double>& table = problem.merit.program->table;
    table_ = device_copy<Real>(std::vector<Real>(table.begin(), table.end()), queue_);
    if (shape_.is_shared || shape_.lanes == 1) return;
    constexpr std::size_t kMostSpilledNumbers = 1 << 27;
    most_blocks_ = std::clamp<std::size_t>(kMostSpilledNumbers / block_memory(), 1,
                                           std::size_t{8} * gpu.multiprocessors);
    spill_ = device_array<Real>(most_blocks_ * block_memory());
  }

  void advance(const MinimaBatch& batch) override {
    const std::scoped_lock lock(mutex_);
    SWARMFIT_CUDA(cudaSetDevice(gpu_.index));
    const std::size_t count = batch.rules.particles;
    const std::size_t numbers = count * shape_.form.vectors_size();
    if (count > capacity_) {
      particles_ = device_array<Particle>(2 * count);
      vectors_ = device_array<double>(2 * numbers);
      capacity_ = count;
    }
    MinimaLaunch<Real> launch{{axes_.get(), table_.get(), places_.get()},
                              batch.rules,
                              {particles_.get(), vectors_.get()},
                              {particles_.get() + count, vectors_.get() + numbers},
                              spill_.get()};
    copy(launch.last.particles, batch.population.particles, count, queue_);
    copy(launch.last.vectors, batch.population.vectors, numbers, queue_);
    const auto blocks = static_cast<unsigned>(std::min((count - 1) / teams() + 1, most_blocks_));
    std::array<void*, 1> arguments{&launch};
    for (int epoch = 0; epoch < batch.epochs; ++epoch) {
      SWARMFIT_CUDA(cudaLaunchKernel(kernel_, blocks, shape_.threads, arguments.data(),
                                     shape_.is_shared ? block_memory() * sizeof(Real) : 0,
                                     queue_.get()));
      std::swap(launch.last, launch.next);
    }
    copy(batch.population.particles, launch.last.particles, count, queue_);
    copy(batch.population.vectors, launch.last.vectors, numbers, queue_);
    wait(queue_);
  }

  [[nodiscard]] std::string name() const override {
    return fmt::format("cuda:{} ({}, minima kernel)", gpu_.index, gpu_.name);
  }

 private:
  [[nodiscard]] std::size_t teams() const { return shape_.threads / shape_.lanes; }
  [[nodiscard]] std::size_t block_memory() const { return teams() * shape_.memory; }

  Gpu gpu_;
  MinimaShape shape_;
  Queue queue_ = make_queue();
  Module module_;
  KernelHandle kernel_;
  DeviceArray<UnitAxis<Real>> axes_;
  DeviceArray<int> places_;
  DeviceArray<Real> table_;
  DeviceArray<Real> spill_;
  std::size_t most_blocks_ = SIZE_MAX;

  std::mutex mutex_;
  // Two populations, which take turns as the last and the next.
  std::size_t capacity_ = 0;
  DeviceArray<Particle> particles_;
  DeviceArray<double> vectors_;
};

}  // namespace

std::unique_ptr<backends::MinimaBackend> make_minima_backend(const MeritProblem& problem,
                                                             const MeritKernel& kernel, int index) {
  const Gpu gpu = open_gpu(index);
  if (kernel.precision == Precision::float32)
    return std::make_unique<CudaMinima<float>>(problem, gpu, kernel);
  return std::make_unique<CudaMinima<double>>(problem, gpu, kernel);
}

std::unique_ptr<backends::MinimaBackend> make_minima_backend(const MeritProblem& problem,
                                                             Precision precision, int index) {
  return make_minima_backend(problem, merit_kernel(problem, precision), index);
}

}  // namespace swarmfit::gpu
