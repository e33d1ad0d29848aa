// Evaluates the host's points with a device functor. Methods that run on the host need this,
// because the functor may read device memory.
#include <memory>
#include <utility>

#include "cuda/backend.hpp"
#include "cuda/runtime/devices.hpp"
#include "cuda/swarm_copy.hpp"

namespace swarmfit::gpu {
namespace {

class DeviceEvaluator {
 public:
  DeviceEvaluator(KernelFunction kernel, std::size_t dimensions)
      : kernel_(std::move(kernel)), dimensions_(dimensions) {}

  void evaluate(std::span<const double> points, std::span<double> costs) {
    const std::size_t pitch = dimensions_ + 1;
    const std::size_t size = costs.size() * pitch;
    if (size > room_) {
      room_ = 2 * size;
      on_host_ = pinned_array<double>(room_);
      on_device_ = device_array<double>(room_);
    }
    copy_rows(points.data(), dimensions_, on_host_.get(), pitch, costs.size(), dimensions_);
    copy(on_device_.get(), on_host_.get(), size, queue_);
    kernel_(on_device_.get(), pitch, costs.size(), queue_.get());
    copy(on_host_.get(), on_device_.get(), size, queue_);
    wait(queue_);
    copy_rows(on_host_.get() + dimensions_, pitch, costs.data(), 1, costs.size(), 1);
  }

 private:
  KernelFunction kernel_;
  std::size_t dimensions_;
  Queue queue_ = make_queue();
  std::size_t room_ = 0;
  PinnedArray<double> on_host_;
  DeviceArray<double> on_device_;
};

}  // namespace

BatchFunction through_gpu(KernelFunction kernel, std::size_t dimensions, int index) {
  open_gpu(index);
  return std::bind_front(&DeviceEvaluator::evaluate,
                         std::make_shared<DeviceEvaluator>(std::move(kernel), dimensions));
}

}  // namespace swarmfit::gpu
