// The table's storage: one vector for each column.
#include "problem/table.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "base/parallel.hpp"

namespace swarmfit::inline problem {

std::span<double> Table::add_numbers(std::string name, ColumnKind kind) {
  std::vector<double> cells(rows_, std::numeric_limits<double>::quiet_NaN());
  columns_.push_back({std::move(name), kind, std::move(cells), {}});
  return columns_.back().numbers;
}

std::span<std::string> Table::add_texts(std::string name) {
  columns_.push_back({std::move(name), ColumnKind::text, {}, std::vector<std::string>(rows_)});
  return columns_.back().texts;
}

const Column& Table::find(std::string_view name, bool is_text) const {
  for (const Column& column : columns_) {
    if (column.name == name && column.is_text() == is_text) return column;
  }
  throw std::out_of_range("the results have no column " + std::string(name));
}

std::span<const double> Table::numbers(std::string_view name) const {
  return find(name, false).numbers;
}

std::span<const std::string> Table::texts(std::string_view name) const {
  return find(name, true).texts;
}

bool Table::has(std::string_view name) const {
  return std::ranges::find(columns_, name, &Column::name) != columns_.end();
}

void Table::take_columns_of(const Table& header) {
  std::vector<Column> own = std::exchange(columns_, header.columns_);
  for (Column& column : columns_) {
    if (const auto found = std::ranges::find(own, column.name, &Column::name); found != own.end()) {
      column = std::move(*found);
    } else if (column.is_text()) {
      column.texts.resize(rows_);
    } else {
      column.numbers.resize(rows_, std::nan(""));
    }
  }
}

void append_row_major(const Table& table, std::vector<std::string>& texts,
                      std::vector<double>& numbers) {
  constexpr double kWorkOfACell = 30;
  const std::vector<Column>& columns = table.columns();
  const std::size_t text_width = std::ranges::count_if(columns, &Column::is_text);
  const std::size_t number_width = columns.size() - text_width;
  texts.resize(texts.size() + table.rows() * text_width);
  numbers.resize(numbers.size() + table.rows() * number_width);
  const double work = kWorkOfACell * static_cast<double>(table.rows() * columns.size());
  in_parallel(
      table.rows(), threads_for(work, omp_get_max_threads()),
      [&](std::size_t first, std::size_t last) {
        std::string* text = std::span(texts).last((table.rows() - first) * text_width).data();
        double* number = std::span(numbers).last((table.rows() - first) * number_width).data();
        for (std::size_t row = first; row < last; ++row) {
          for (const Column& column : columns) {
            if (column.is_text()) {
              *text++ = column.texts[row];
            } else {
              *number++ = column.numbers[row];
            }
          }
        }
      });
}

}  // namespace swarmfit::inline problem
