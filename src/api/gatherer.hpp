// Collects the blocks of a job's rows as the library's `Results`, on the host or on a GPU.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "api/growing_cells.hpp"
#include "problem/results.hpp"
#include "swarmfit/swarmfit.hpp"

namespace swarmfit {

class Gatherer final : public ResultSink, RowStore {
 public:
  // `known_rows` may be 0. With a `gpu`, the numbers go there.
  Gatherer(Results& results, std::size_t known_rows, std::optional<int> gpu)
      : results_(results),
        known_rows_(known_rows),
        gpu_(gpu),
        texts_(results.texts),
        numbers_(results.numbers) {}

  void begin(const Table& no_rows) override;
  void write(const Table& block) override;
  RowStore* row_store() override { return known_rows_ > 0 ? this : nullptr; }
  // An interrupt leaves fewer rows than were known.
  void finish() { resize(results_.rows); }

 private:
  void store(std::size_t first_row, const Table& block) override;
  [[nodiscard]] int gpu() const override { return gpu_.value_or(-1); }
  void resize(std::size_t rows);
  void reserve_on_gpu(std::size_t rows);
  void store_on_gpu(std::size_t first_row, const Table& block) const;

  Results& results_;
  std::size_t known_rows_;
  std::optional<int> gpu_;
  // In a row.
  std::size_t text_width_ = 0;
  std::size_t number_width_ = 0;
  GrowingCells<std::string> texts_;
  GrowingCells<double> numbers_;
};

}  // namespace swarmfit
