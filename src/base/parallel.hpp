#pragma once

#include <algorithm>
#include <cstddef>

namespace swarmfit::inline base {

// As many of `most` threads as the work keeps busy. Waking one costs some microseconds.
inline int threads_for(double work, int most) {
  constexpr double kWorkPerThread = 2e6;
  return static_cast<int>(std::clamp<double>(work / kWorkPerThread, 1, most));
}

// Calls `body(first, last)` on pieces of [0, count). The body must not throw.
template <class Body>
void in_parallel(std::size_t count, int threads, const Body& body) {
  if (threads <= 1 || count <= 1) {
    body(std::size_t{0}, count);
    return;
  }
  const std::size_t pieces = std::min(count, static_cast<std::size_t>(threads) * 64);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    body(count * piece / pieces, count * (piece + 1) / pieces);
  }
}

}  // namespace swarmfit::inline base
