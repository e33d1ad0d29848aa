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

template <class Number>
struct Columns {
  Number* first;
  std::size_t pitch;  // in numbers
};

// From the host or the same GPU. They are there when it returns.
void copy_columns(int index, Columns<const double> from, Columns<double> to, std::size_t rows,
                  std::size_t columns);

}  // namespace swarmfit::gpu
