// A black box: a function that the caller of the library computes, and whose inside is unknown.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "portable/numeric/range.hpp"

namespace swarmfit::inline problem {

// Writes a cost for each of the points, which follow each other.
using BatchFunction = std::function<void(std::span<const double> points, std::span<double> costs)>;

// Queues a kernel on a CUDA stream. The points are in device memory, `pitch` numbers apart, and
// each one's cost goes right behind its last coordinate.
using KernelFunction =
    std::function<void(double* points, std::size_t pitch, std::size_t count, void* stream)>;

struct BlackBox {
  BatchFunction on_host;
  KernelFunction on_gpu;  // may be empty
  std::vector<Axis> axes;
  bool maximize = false;  // only on the host
};

}  // namespace swarmfit::inline problem
