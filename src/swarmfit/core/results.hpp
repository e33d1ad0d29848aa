// What a solver hands to the outside: a table that arrives in blocks, and timings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace swarmfit {

enum class ColumnKind : std::uint8_t { text, number, integer };

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::number;
};

// Row after row: the text columns' cells in `texts`, all others in `numbers`. NaN is an empty cell.
struct ResultRows {
  std::size_t count = 0;
  std::vector<std::string> texts;
  std::vector<double> numbers;
};

class ResultSink {
 public:
  virtual ~ResultSink() = default;
  virtual void begin(const std::vector<Column>& columns) = 0;
  virtual void write(const ResultRows& rows) = 0;
};

struct Timing {
  double total_ms = 0;
  double setup_ms = 0;
  double compile_ms = 0;  // the part of that spent compiling kernels, or finding them in the cache
  double upload_ms = 0;
  double search_ms = 0;
  double polish_ms = 0;
  double download_ms = 0;
  double per_iteration_us = 0;

  // An iteration's mean clock cycles in a GPU kernel's first block, if they were counted.
  double move_cycles = 0;
  double evaluate_cycles = 0;
  double reduce_cycles = 0;
};

}  // namespace swarmfit
