// The table's storage: one vector for each column.
#include "problem/table.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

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

void Table::append(const Table& more) {
  rows_ += more.rows_;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& from = more.columns_.at(i);
    Column& to = columns_[i];
    to.numbers.insert(to.numbers.end(), from.numbers.begin(), from.numbers.end());
    to.texts.insert(to.texts.end(), from.texts.begin(), from.texts.end());
  }
}

void append_row_major(const Table& table, std::vector<std::string>& texts,
                      std::vector<double>& numbers) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const Column& column : table.columns()) {
      if (column.is_text()) {
        texts.push_back(column.texts[row]);
      } else {
        numbers.push_back(column.numbers[row]);
      }
    }
  }
}

}  // namespace swarmfit::inline problem
