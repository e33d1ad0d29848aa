// The two forms in which a caller of the library computes many costs at once.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace swarmfit::inline problem {

// Writes a cost for each of the points, which follow each other.
using BatchFunction = std::function<void(std::span<const double> points, std::span<double> costs)>;

// Queues a kernel on a CUDA stream. The points are in device memory, `pitch` numbers apart, and
// each one's cost goes right behind its last coordinate.
using KernelFunction =
    std::function<void(double* points, std::size_t pitch, std::size_t count, void* stream)>;

}  // namespace swarmfit::inline problem
