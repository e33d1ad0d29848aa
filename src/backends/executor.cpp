#include "backends/executor.hpp"

namespace swarmfit::backends {

Executor::Executor(Device device, int threads)
    : device_(device),
      threads_(threads),
      gpu_(device.kind == DeviceKind::cuda ? gpu::make_stage_memory(device.index) : nullptr) {}

void Executor::clear() {
  used_blocks_ = 0;
  if (gpu_) gpu_->clear();
}

void Executor::download(const Cells& cells, Table& table) {
  const double* from = cells.first;
  for (const std::span<double> column : table.number_columns()) {
    download(from, column);
    from += cells.rows;
  }
}

// Each chunk asks for the same arrays in the same order, so a block keeps its purpose and its size.
void* Executor::allocate_bytes(std::size_t bytes) {
  if (gpu_) return gpu_->allocate(bytes);
  if (used_blocks_ == blocks_.size()) blocks_.emplace_back();
  std::vector<double>& block = blocks_[used_blocks_++];
  block.resize(std::max(block.size(), bytes / sizeof(double) + 1));
  return block.data();
}

}  // namespace swarmfit::backends
