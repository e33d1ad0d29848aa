// The local search that follows a row's swarm on the same device. Each kind of job brings its own,
// so a back end runs it without knowing what a row describes.
#pragma once

#include <cstddef>
#include <functional>

namespace swarmfit::backends::simd {
struct Kernels;
}

namespace swarmfit::gpu {
struct Gpu;
struct PolishBatch;
}  // namespace swarmfit::gpu

namespace swarmfit::inline problem {

struct Problem;

// Improves on a swarm's best point and writes the row's record. Threads may call it side by side.
using CpuPolisher =
    std::function<void(const double* row, const double* leader, int evaluations, double* record)>;

// Queues the same for a whole batch on a CUDA stream.
using GpuPolisher = std::function<void(const gpu::PolishBatch& batch, void* stream)>;

// `problem` is the one that holds this polish. It must outlive the polishers.
class RowPolish {
 public:
  virtual ~RowPolish() = default;

  // How many numbers it writes for each row.
  [[nodiscard]] virtual std::size_t record_size() const = 0;
  // Roughly the arithmetic operations for one trial point of one row.
  [[nodiscard]] virtual double work(const Problem& problem) const = 0;

  // With the kernels of one instruction set, or in the reference's scalar code if they are null.
  [[nodiscard]] virtual CpuPolisher on_cpu(const Problem& problem,
                                           const backends::simd::Kernels* kernels) const = 0;
  // For batches of at most `capacity` rows. Throws MachineError.
  [[nodiscard]] virtual GpuPolisher on_gpu(const Problem& problem, const gpu::Gpu& gpu,
                                           std::size_t capacity) const = 0;
};

}  // namespace swarmfit::inline problem
