// One thread does this for all the workers, so it touches each cell only once.
#include "api/gatherer.hpp"

#include <algorithm>

#include "base/memory.hpp"
#include "cuda/gpu_arrays.hpp"

namespace swarmfit {
namespace {

void append_texts(const Table& block, std::vector<std::string>& texts) {
  std::vector<const std::string*> columns;
  for (const Column& column : block.columns()) {
    if (column.is_text()) columns.push_back(column.texts.data());
  }
  for (std::size_t row = 0; row < block.rows(); ++row) {
    for (const std::string* column : columns) texts.push_back(column[row]);
  }
}

void append_numbers(const Table& block, std::size_t width, std::vector<double>& numbers) {
  constexpr std::size_t kRowsInCache = 64;
  std::vector<double> tile;
  for (std::size_t first = 0; first < block.rows(); first += kRowsInCache) {
    const std::size_t rows = std::min(kRowsInCache, block.rows() - first);
    tile.resize(rows * width);
    double* cells = tile.data();
    for (const Column& column : block.columns()) {
      if (column.is_text()) continue;
      for (std::size_t row = 0; row < rows; ++row) cells[row * width] = column.numbers[first + row];
      ++cells;
    }
    numbers.insert(numbers.end(), tile.begin(), tile.end());
  }
}

}  // namespace

template <class Cell>
void Gatherer::reserve(std::vector<Cell>& cells, std::size_t count) {
  cells.reserve(count);
  fetchers_.push_back(fetch_pages(cells.data(), count * sizeof(Cell)));
}

void Gatherer::begin(const Table& no_rows) {
  for (const Column& column : no_rows.columns()) {
    results_.columns.push_back(column.name);
    results_.is_text.push_back(column.is_text());
  }
  width_ = std::ranges::count(results_.is_text, false);
  reserve(results_.texts, known_rows_ * (results_.columns.size() - width_));
  gpu_ ? reserve_on_gpu(known_rows_) : reserve(results_.numbers, known_rows_ * width_);
}

void Gatherer::write(const Table& block) {
  append_texts(block, results_.texts);
  gpu_ ? append_on_gpu(block) : append_numbers(block, width_, results_.numbers);
  results_.rows += block.rows();
}

void Gatherer::finish() const {
  if (gpu_) gpu::finish_copies(*gpu_);
}

void Gatherer::reserve_on_gpu(std::size_t rows) {
  constexpr std::size_t kAlignedRows = 32;  // JAX wants each column to start as an allocation does
  const int index = gpu_.value();
  const std::size_t pitch = (rows / kAlignedRows + 1) * kAlignedRows;
  GpuColumns wider{gpu::allocate_numbers(index, width_ * pitch), pitch, index};
  const GpuColumns& old = results_.on_gpu;
  for (std::size_t k = 0; k < width_; ++k) {
    gpu::copy_numbers(index, {old.numbers.get() + k * old.pitch, results_.rows},
                      wider.numbers.get() + k * pitch);
  }
  finish();
  results_.on_gpu = std::move(wider);
}

void Gatherer::append_on_gpu(const Table& block) {
  const std::size_t rows = results_.rows + block.rows();
  if (rows > results_.on_gpu.pitch) reserve_on_gpu(2 * rows);
  const auto& [numbers, pitch, index] = results_.on_gpu;
  std::size_t k = 0;
  for (const Column& column : block.columns()) {
    if (column.is_text()) continue;
    gpu::copy_numbers(index, column.numbers, numbers.get() + k++ * pitch + results_.rows);
  }
}

}  // namespace swarmfit
