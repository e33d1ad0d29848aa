// Collects the blocks of a job's rows as the library's `Results`, on the host or on a GPU.
#pragma once

#include <cstddef>
#include <optional>
#include <thread>
#include <vector>

#include "problem/results.hpp"
#include "swarmfit/swarmfit.hpp"

namespace swarmfit {

class Gatherer final : public ResultSink {
 public:
  // `known_rows` may be 0. With a `gpu`, the numbers go there.
  Gatherer(Results& results, std::size_t known_rows, std::optional<int> gpu)
      : results_(results), known_rows_(known_rows), gpu_(gpu) {}

  void begin(const Table& no_rows) override;
  void write(const Table& block) override;
  void finish() const;

 private:
  template <class Cell>
  void reserve(std::vector<Cell>& cells, std::size_t count);
  void reserve_on_gpu(std::size_t rows);
  void append_on_gpu(const Table& block);

  Results& results_;
  std::size_t known_rows_;
  std::optional<int> gpu_;
  std::size_t width_ = 0;  // in numbers
  std::vector<std::jthread> fetchers_;
};

}  // namespace swarmfit
