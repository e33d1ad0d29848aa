// A caller's arrays in the memory of a GPU. This header needs no CUDA toolkit.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace swarmfit::gpu {

// All of these throw MachineError, and leave the calling thread's current GPU as it was.

// It follows the work that is queued on the default stream. Any thread may call it.
void download(int index, const char* from, std::span<char> into);

std::shared_ptr<double> allocate_numbers(int index, std::size_t count);

// From the host or the same GPU. The source may be reused at once, and `finish_copies` on the same
// thread waits for the target.
void copy_numbers(int index, std::span<const double> from, double* to);
void finish_copies(int index);

}  // namespace swarmfit::gpu
