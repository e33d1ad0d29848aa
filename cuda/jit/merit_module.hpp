// The kernel of a merit function on a GPU, with the job's numbers and the memory of its teams.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/jit/merit_source.hpp"
#include "cuda/jit/module.hpp"
#include "formula/program.hpp"

namespace swarmfit::gpu {

template <class Real>
class MeritModule {
 public:
  MeritModule(const MeritProblem& problem, const Gpu& gpu, const MeritKernel& kernel)
      : gpu_(gpu),
        shape_(kernel.shape),
        module_(Module::load(kernel.source, {}, gpu)),
        kernel_(module_.kernel("merit_job")),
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

  [[nodiscard]] const Gpu& gpu() const { return gpu_; }
  [[nodiscard]] const MinimaShape& shape() const { return shape_; }
  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] MeritData<Real> data() const { return {axes_.get(), table_.get(), places_.get()}; }
  [[nodiscard]] Real* spill() const { return spill_.get(); }
  [[nodiscard]] std::string name(std::string_view kernel) const {
    return fmt::format("cuda:{} ({}, {} kernel)", gpu_.index, gpu_.name, kernel);
  }

  // The teams that the GPU runs at once.
  [[nodiscard]] std::size_t resident_teams() const {
    int blocks = 0;
    SWARMFIT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_, shape_.threads,
                                                                shared_bytes()));
    const std::size_t all = std::size_t{1} * std::max(blocks, 1) * gpu_.multiprocessors;
    return std::min(all, most_blocks_) * shape_.teams();
  }

  // Queues the kernel with so many teams, or with as many as have memory.
  void launch(void* argument, std::size_t teams) const {
    const std::size_t blocks = std::min((teams - 1) / shape_.teams() + 1, most_blocks_);
    SWARMFIT_CUDA(cudaLaunchKernel(kernel_, static_cast<unsigned>(blocks), shape_.threads,
                                   &argument, shared_bytes(), queue_.get()));
  }

 private:
  [[nodiscard]] std::size_t block_memory() const {
    return std::size_t{1} * shape_.teams() * shape_.memory;
  }
  [[nodiscard]] std::size_t shared_bytes() const {
    return shape_.is_shared ? block_memory() * sizeof(Real) : 0;
  }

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
};

}  // namespace swarmfit::gpu
