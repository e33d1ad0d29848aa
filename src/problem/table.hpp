// Results: a table of typed columns, which are read by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "portable/models/cells.hpp"

namespace swarmfit::inline problem {

// All but `text` are stored as doubles. A `standard_error` belongs to the column before it.
enum class ColumnKind : std::uint8_t { text, number, integer, standard_error };

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  // One of these has a cell for each row, and the other is empty. NaN is an empty cell.
  std::vector<double> numbers;
  std::vector<std::string> texts;

  [[nodiscard]] bool is_text() const { return kind == ColumnKind::text; }
  void serialize(auto& archive) { archive(name, kind, numbers, texts); }
};

class Table {
 public:
  explicit Table(std::size_t rows = 0) : rows_(rows) {}
  // Its numbers are those on a GPU, until their solver goes on. Its columns have none of their own.
  explicit Table(const Cells& on_gpu) : rows_(on_gpu.rows), on_gpu_(on_gpu) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] const Cells& on_gpu() const { return on_gpu_; }

  // Each adds a column of empty cells. The span stays valid when more columns are added.
  std::span<double> add_numbers(std::string name, ColumnKind kind = ColumnKind::number);
  std::span<std::string> add_texts(std::string name);

  // For filling in the cells.
  std::vector<std::span<double>> number_columns();
  std::span<std::string> text_column(std::string_view name);

  // These search the columns, so call them outside a loop over rows. The first two throw
  // std::out_of_range if no column of their type has the name.
  [[nodiscard]] std::span<const double> numbers(std::string_view name) const;
  [[nodiscard]] std::span<const std::string> texts(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const;

  // Gives it the columns of `header`, in that order. Those that it lacks are empty.
  void take_columns_of(const Table& header);

  void serialize(auto& archive) { archive(rows_, columns_); }

  // The rows in their sink's format, if a worker has printed them. It is not saved.
  std::string printed;

 private:
  [[nodiscard]] const Column& find(std::string_view name, bool is_text) const;

  std::size_t rows_;
  std::vector<Column> columns_;
  Cells on_gpu_;
};

}  // namespace swarmfit::inline problem
