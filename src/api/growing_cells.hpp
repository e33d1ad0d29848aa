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
    fetcher_ = fetch_pages(first_, count * sizeof(Cell));
    grower_ = std::jthread([this, count] {
      while (ready_ < count) {
        cells_.resize(std::min(ready_ + kStep, count));
        ready_ = cells_.size();
        ready_.notify_all();
      }
    });
  }

  // On any thread. It waits until there are so many cells, which must have been asked for.
  [[nodiscard]] Cell* first_of(std::size_t count) const {
    for (std::size_t ready = ready_; ready < count; ready = ready_) ready_.wait(ready);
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
  static constexpr std::size_t kStep = (2 << 20) / sizeof(Cell);

  std::vector<Cell>& cells_;
  Cell* first_ = nullptr;
  std::atomic<std::size_t> ready_ = 0;
  std::jthread fetcher_;
  std::jthread grower_;
};

}  // namespace swarmfit
