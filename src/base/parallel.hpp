// Loops that are shared among OpenMP threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace swarmfit::inline base {

// The readers and writers take their number of threads from OpenMP. This sets it for the calling
// thread, and puts it back.
class ThreadCount {
 public:
  explicit ThreadCount(std::optional<int> threads) {
    omp_set_num_threads(threads.value_or(before_));
  }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

// How many threads, up to `most`, are worth starting for `work` arithmetic operations.
inline int threads_for(double work, int most) {
  constexpr double kWorkPerThread = 2e6;  // well above the microseconds that waking a thread costs
  return static_cast<int>(std::clamp<double>(work / kWorkPerThread, 1, most));
}

// Calls `body(first, last)` on pieces of [0, count). The body must not throw.
template <class Body>
void in_parallel(std::size_t count, int threads, const Body& body) {
  if (threads <= 1 || count <= 1) {
    body(std::size_t{0}, count);
    return;
  }
  constexpr std::size_t kPiecesPerThread = 64;  // many, so that uneven pieces even out
  const std::size_t pieces = std::min(count, kPiecesPerThread * threads);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    body(count * piece / pieces, count * (piece + 1) / pieces);
  }
}

// A sum whose order does not depend on the threads. `add(i, sum)` adds term i, and `join(part,
// sum)` a sum of terms.
template <class Sum, class Add, class Join>
Sum sum_in_parallel(std::size_t count, int threads, const Sum& zero, const Add& add,
                    const Join& join) {
  constexpr std::size_t kMostParts = 256;
  std::vector<Sum> parts(std::min(count, kMostParts), zero);
  in_parallel(parts.size(), threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t part = first; part < last; ++part) {
      const std::size_t end = count * (part + 1) / parts.size();
      for (std::size_t i = count * part / parts.size(); i < end; ++i) add(i, parts[part]);
    }
  });
  Sum sum = zero;
  for (const Sum& part : parts) join(part, sum);
  return sum;
}

}  // namespace swarmfit::inline base
