// Each thread has a stream of its own here, which waits for the default stream.
#include "cuda/gpu_arrays.hpp"

#include <algorithm>
#include <climits>

#include "cuda/runtime/arena.hpp"
#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/owners.hpp"

namespace swarmfit::gpu {

void download(int index, const char* from, std::span<char> into) {
  // The driver copies to unpinned memory for one thread at a time.
  constexpr std::size_t kPinnedBytes = 1 << 18;
  const CallersGpu callers;
  open_gpu(index);
  Arena arena(Memory::pinned);
  arena.take<char>(kPinnedBytes);
  arena.allocate();
  char* const pinned = arena.take<char>(kPinnedBytes);
  for (std::size_t done = 0; done < into.size(); done += kPinnedBytes) {
    const std::size_t bytes = std::min(kPinnedBytes, into.size() - done);
    SWARMFIT_CUDA(
        cudaMemcpyAsync(pinned, from + done, bytes, cudaMemcpyDefault, cudaStreamPerThread));
    SWARMFIT_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
    std::copy_n(pinned, bytes, &into[done]);
  }
}

std::shared_ptr<double> allocate_numbers(int index, std::size_t count) {
  const CallersGpu callers;
  open_gpu(index);
  free_memory(static_cast<double>(count * sizeof(double)));
  return {device_array<double>(count).release(), [index](double* numbers) {
            const CallersGpu owners;
            CallersGpu::remember();
            // This fails only when the program is ending, which frees the memory too.
            if (cudaSetDevice(index) == cudaSuccess) static_cast<void>(cudaFree(numbers));
          }};
}

void copy_columns(int index, Columns<const double> from, Columns<double> to, std::size_t rows,
                  std::size_t columns) {
  if (rows == 0) return;
  const CallersGpu callers;
  use_gpu(index);
  // One call for all columns is limited to a pitch of 2 GB.
  const bool is_short = std::max(from.pitch, to.pitch) * sizeof(double) <= INT_MAX;
  if (is_short) {
    SWARMFIT_CUDA(cudaMemcpy2DAsync(to.first, to.pitch * sizeof(double), from.first,
                                    from.pitch * sizeof(double), rows * sizeof(double), columns,
                                    cudaMemcpyDefault, cudaStreamPerThread));
  }
  for (std::size_t k = 0; !is_short && k < columns; ++k) {
    SWARMFIT_CUDA(cudaMemcpyAsync(to.first + k * to.pitch, from.first + k * from.pitch,
                                  rows * sizeof(double), cudaMemcpyDefault, cudaStreamPerThread));
  }
  SWARMFIT_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
}

}  // namespace swarmfit::gpu
