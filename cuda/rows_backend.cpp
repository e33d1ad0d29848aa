// Compiles the search of rows for a job, and launches it once for each batch.
#include "cuda/rows_backend.hpp"

#include <algorithm>

#include "cuda/jit/merit_module.hpp"
#include "cuda/runtime/devices.hpp"

namespace swarmfit::gpu {
namespace {

class CudaRows final : public backends::RowBackend {
 public:
  CudaRows(const MeritProblem& problem, const Gpu& gpu, const MeritKernel& kernel)
      : merit_(problem, gpu, kernel), width_(merit_.resident_teams()) {}

  void search(const RowBatch& batch) override {
    use_gpu(merit_.gpu().index);
    const Queue& queue = merit_.queue();
    const MeritForm& form = merit_.shape().form;
    const std::size_t count = batch.count;
    if (count > capacity_) {
      tasks_ = device_array<RowTask>(count);
      columns_ = device_array<double>(count * form.columns);
      points_ = device_array<double>(count * form.dimensions);
      outcomes_ = device_array<RowOutcome>(count);
      capacity_ = count;
    }
    copy(tasks_.get(), batch.tasks, count, queue);
    copy(columns_.get(), batch.columns, count * form.columns, queue);
    if (batch.has_points) copy(points_.get(), batch.points, count * form.dimensions, queue);
    SWARMFIT_CUDA(cudaMemsetAsync(taken_.get(), 0, sizeof(int), queue.get()));
    RowsLaunch<double> launch{merit_.data(),
                              {batch.rules, batch.count, tasks_.get(), columns_.get(),
                               points_.get(), batch.has_points, outcomes_.get()},
                              taken_.get(),
                              merit_.spill()};
    merit_.launch(&launch, std::min(count, width_));
    copy(batch.points, points_.get(), count * form.dimensions, queue);
    copy(batch.outcomes, outcomes_.get(), count, queue);
    wait(queue);
  }

  [[nodiscard]] std::size_t width() const override { return width_; }
  [[nodiscard]] std::string name() const override { return merit_.name("rows"); }

 private:
  MeritModule<double> merit_;
  std::size_t width_;
  DeviceArray<int> taken_ = device_array<int>(1);
  std::size_t capacity_ = 0;
  DeviceArray<RowTask> tasks_;
  DeviceArray<double> columns_;
  DeviceArray<double> points_;
  DeviceArray<RowOutcome> outcomes_;
};

}  // namespace

std::unique_ptr<backends::RowBackend> make_row_backend(const MeritProblem& problem, int index,
                                                       int lanes) {
  return std::make_unique<CudaRows>(problem, open_gpu(index),
                                    merit_kernel(problem, Precision::float64, lanes));
}

}  // namespace swarmfit::gpu
