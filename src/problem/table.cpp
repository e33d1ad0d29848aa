// The table's storage: one vector for each column.
#include "problem/table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

namespace swarmfit::inline problem {

std::span<double> Table::add_numbers(std::string name, ColumnKind kind) {
  std::vector<double> cells(on_gpu_.first == nullptr ? rows_ : 0,
                            std::numeric_limits<double>::quiet_NaN());
  columns_.push_back({std::move(name), kind, std::move(cells), {}});
  return columns_.back().numbers;
}

std::span<std::string> Table::add_texts(std::string name) {
  columns_.push_back({std::move(name), ColumnKind::text, {}, std::vector<std::string>(rows_)});
  return columns_.back().texts;
}

std::vector<std::span<double>> Table::number_columns() {
  std::vector<std::span<double>> found;
  for (Column& column : columns_) {
    if (!column.is_text()) found.emplace_back(column.numbers);
  }
  return found;
}

std::span<std::string> Table::text_column(std::string_view name) {
  return columns_[&find(name, true) - columns_.data()].texts;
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

}  // namespace swarmfit::inline problem
