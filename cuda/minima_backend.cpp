// Compiles the swarm of minima for a job, and launches it once for each epoch.
#include "cuda/minima_backend.hpp"

#include <mutex>

#include "cuda/jit/merit_module.hpp"
#include "cuda/runtime/devices.hpp"

namespace swarmfit::gpu {
namespace {

template <class Real>
class CudaMinima final : public backends::MinimaBackend {
 public:
  CudaMinima(const MeritProblem& problem, const Gpu& gpu, const MeritKernel& kernel)
      : merit_(problem, gpu, kernel) {}

  void advance(const MinimaBatch& batch) override {
    const std::scoped_lock lock(mutex_);
    use_gpu(merit_.gpu().index);
    const Queue& queue = merit_.queue();
    const std::size_t count = batch.rules.particles;
    const std::size_t numbers = count * merit_.shape().form.vectors_size();
    if (count > capacity_) {
      particles_ = device_array<Particle>(2 * count);
      vectors_ = device_array<double>(2 * numbers);
      capacity_ = count;
    }
    MinimaLaunch<Real> launch{merit_.data(),
                              batch.rules,
                              {particles_.get(), vectors_.get()},
                              {particles_.get() + count, vectors_.get() + numbers},
                              merit_.spill()};
    copy(launch.last.particles, batch.population.particles, count, queue);
    copy(launch.last.vectors, batch.population.vectors, numbers, queue);
    for (int epoch = 0; epoch < batch.epochs; ++epoch) {
      merit_.launch(&launch, count);
      std::swap(launch.last, launch.next);
    }
    copy(batch.population.particles, launch.last.particles, count, queue);
    copy(batch.population.vectors, launch.last.vectors, numbers, queue);
    wait(queue);
  }

  [[nodiscard]] std::string name() const override { return merit_.name("minima"); }

 private:
  MeritModule<Real> merit_;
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
