// A table has its cells column after column, and the library's results have them row after row.
#include "api/gatherer.hpp"

#include <algorithm>

#include "cuda/gpu_arrays.hpp"

namespace swarmfit {
namespace {

template <class Cell>
void transpose(const Table& block, std::vector<Cell> Column::* own, std::size_t width,
               Cell* cells) {
  constexpr std::size_t kRowsInCache = 64;
  for (std::size_t first = 0; first < block.rows(); first += kRowsInCache) {
    const std::size_t end = std::min(first + kRowsInCache, block.rows());
    Cell* target = cells;
    for (const Column& column : block.columns()) {
      const std::vector<Cell>& source = column.*own;
      if (source.empty()) continue;
      for (std::size_t row = first; row < end; ++row) target[row * width] = source[row];
      ++target;
    }
  }
}

}  // namespace

void Gatherer::begin(const Table& no_rows) {
  for (const Column& column : no_rows.columns()) {
    results_.columns.push_back(column.name);
    results_.is_text.push_back(column.is_text());
    ++(column.is_text() ? text_width_ : number_width_);
  }
  texts_.start_growing_to(known_rows_ * text_width_);
  gpu_ ? reserve_on_gpu(known_rows_) : numbers_.start_growing_to(known_rows_ * number_width_);
}

void Gatherer::write(const Table& block) {
  const std::size_t rows = results_.rows + block.rows();
  if (rows > known_rows_) resize(rows);
  if (!block.columns().empty()) store(results_.rows, block);
  results_.rows = rows;
}

void Gatherer::resize(std::size_t rows) {
  texts_.resize(rows * text_width_);
  if (!gpu_) numbers_.resize(rows * number_width_);
  if (gpu_ && rows > results_.on_gpu.pitch) reserve_on_gpu(2 * rows);
}

void Gatherer::store(std::size_t first_row, const Table& block) {
  const auto store_in = [&](const auto& cells, auto own, std::size_t width) {
    transpose(block, own, width,
              cells.first_of((first_row + block.rows()) * width) + first_row * width);
  };
  gpu_ ? store_on_gpu(first_row, block) : store_in(numbers_, &Column::numbers, number_width_);
  store_in(texts_, &Column::texts, text_width_);
}

void Gatherer::reserve_on_gpu(std::size_t rows) {
  constexpr std::size_t kAlignedRows = 32;  // JAX wants each column to start as an allocation does
  const std::size_t pitch = (rows / kAlignedRows + 1) * kAlignedRows;
  GpuColumns wider{gpu::allocate_numbers(gpu(), number_width_ * pitch), pitch, gpu()};
  const GpuColumns& old = results_.on_gpu;
  gpu::copy_columns(gpu(), {old.numbers.get(), old.pitch}, {wider.numbers.get(), pitch},
                    results_.rows, number_width_);
  results_.on_gpu = std::move(wider);
}

void Gatherer::store_on_gpu(std::size_t first_row, const Table& block) const {
  const std::size_t rows = block.rows();
  const double* cells = block.on_gpu().first;
  std::vector<double> joined;
  for (const Column& column : block.columns()) {
    joined.insert(joined.end(), column.numbers.begin(), column.numbers.end());
  }
  const GpuColumns& all = results_.on_gpu;
  gpu::copy_columns(gpu(), {cells == nullptr ? joined.data() : cells, rows},
                    {all.numbers.get() + first_row, all.pitch}, rows, number_width_);
}

}  // namespace swarmfit
