// A table of problems in memory, and the readers that fill one.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "apps/minimize/each/input.hpp"
#include "formats/broken_rows.hpp"

namespace swarmfit::each {

// It has only the columns that the formula uses.
struct ProblemTable {
  std::size_t rows = 0;
  std::size_t width = 0;
  std::vector<double> numbers;  // row after row
  std::vector<char> is_bad;     // for each row: it is not searched
  // Any thread may call it.
  std::function<std::string(std::size_t row)> id = [](std::size_t row) {
    return std::to_string(row);
  };

  [[nodiscard]] std::span<const double> row(std::size_t number) const {
    return std::span(numbers).subspan(number * width, width);
  }
};

struct TableColumn {
  std::string name;
  int size = 0;  // of the vector that each row has, or 0 for one number
};

class TableReader {
 public:
  virtual ~TableReader() = default;

  // What messages call it.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual const std::vector<TableColumn>& columns() const = 0;
  // Those of `columns()`, in this order, for at least one row. A row is bad if one of them has no
  // finite number. Called once. Throws InputError, or MachineError if memory is too small.
  virtual ProblemTable read(std::span<const std::size_t> used, formats::BrokenRows& broken) = 0;
};

// Both throw InputError.
std::unique_ptr<TableReader> open_table_file(const TableInput& input);
std::unique_ptr<TableReader> open_table_columns(const TableInput& input);

}  // namespace swarmfit::each
