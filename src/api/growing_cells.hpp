// Takes a vector to its full size on other threads. Clearing its memory can take as long as a GPU
// takes for the job, so threads store their rows in its start while its end is still growing.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include "base/memory.hpp"

namespace swarmfit {

template <class Cell>
class GrowingCells {
 public:
  explicit GrowingCells(std::vector<Cell>& cells) : cells_(cells) {}

  void start_growing_to(std::size_t count) {
    if (count <= kStep) return resize(count);
    cells_.reserve(count);
    first_ = cells_.data();
    prefer_huge_pages(first_, count * sizeof(Cell));
    fetcher_ = in_steps(count, fetched_, [this](std::size_t end) { fetch_pages_before(end); });
    grower_ = in_steps(count, ready_, [this](std::size_t end) {
      wait_for(fetched_, end);
      cells_.resize(end);
    });
  }

  // On any thread. It waits until there are so many cells, which must have been asked for.
  [[nodiscard]] Cell* first_of(std::size_t count) const {
    wait_for(ready_, count);
    return first_;
  }

  // While no thread is storing.
  void resize(std::size_t count) {
    grower_ = {};
    fetcher_ = {};
    cells_.resize(count);
    first_ = cells_.data();
    ready_ = count;
  }

 private:
  using Count = std::atomic<std::size_t>;
  static constexpr std::size_t kStep = kHugePageBytes / sizeof(Cell);

  static std::jthread in_steps(std::size_t count, Count& done, auto advance_to) {
    return std::jthread([count, &done, advance_to] {
      while (done < count) {
        const std::size_t end = std::min(done + kStep, count);
        advance_to(end);
        done = end;
        done.notify_all();
      }
    });
  }

  static void wait_for(const Count& done, std::size_t count) {
    for (std::size_t now = done; now < count; now = done) done.wait(now);
  }

  // A write makes the kernel clear a page. Asking it through `madvise` would hold a lock that other
  // threads need to start and to allocate.
  void fetch_pages_before(std::size_t end) {
    constexpr std::size_t kPageBytes = 4096;
    auto* const bytes = reinterpret_cast<volatile char*>(first_);
    for (std::size_t i = fetched_ * sizeof(Cell); i < end * sizeof(Cell); i += kPageBytes) {
      bytes[i] = 0;
    }
  }

  std::vector<Cell>& cells_;
  Cell* first_ = nullptr;
  Count fetched_ = 0;
  Count ready_ = 0;
  std::jthread fetcher_;
  std::jthread grower_;
};

}  // namespace swarmfit
