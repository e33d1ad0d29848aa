// A block of results as format 1 of the checkpoint stores it: row after row, without names.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "problem/table.hpp"

namespace swarmfit::checkpoint {

class RowMajorTable {
 public:
  void set(Table table) {
    *this = {};
    table_ = std::move(table);
  }
  [[nodiscard]] std::size_t rows() const { return table_.rows() + loaded_rows_; }

  // Rows that were loaded get the columns of `no_rows`.
  const Table& get(const Table& no_rows) {
    if (loaded_rows_ == 0) return table_;
    Table table(loaded_rows_);
    const auto fill = [&](auto cells, const auto& loaded, std::size_t place) {
      const std::size_t width = loaded.size() / cells.size();
      for (std::size_t row = 0; row < cells.size(); ++row)
        cells[row] = loaded.at(row * width + place);
    };
    std::size_t texts = 0;
    std::size_t numbers = 0;
    for (const Column& column : no_rows.columns()) {
      if (column.is_text()) {
        fill(table.add_texts(column.name), loaded_texts_, texts++);
      } else {
        fill(table.add_numbers(column.name, column.kind), loaded_numbers_, numbers++);
      }
    }
    set(std::move(table));
    return table_;
  }

  void save(auto& archive) const {
    std::vector<std::string> texts = loaded_texts_;
    std::vector<double> numbers = loaded_numbers_;
    append_row_major(table_, texts, numbers);
    archive(rows(), texts, numbers);
  }

  void load(auto& archive) {
    table_ = Table();
    archive(loaded_rows_, loaded_texts_, loaded_numbers_);
  }

 private:
  Table table_;
  std::size_t loaded_rows_ = 0;
  std::vector<std::string> loaded_texts_;
  std::vector<double> loaded_numbers_;
};

}  // namespace swarmfit::checkpoint
