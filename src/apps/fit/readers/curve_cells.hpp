// What the cells of a fit's table may hold: numbers, clock times, dates and the job's words for a
// gap.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text_table.hpp"

namespace swarmfit::fit::readers {

class CurveCells {
 public:
  // The table's first rows decide which columns have dates.
  CurveCells(const formats::TextTable& table, const std::vector<std::string>& missing);

  void allow_infinity(std::size_t column) { endless_ = column; }

  // NaN for a gap, and nothing if it cannot be read. Any thread may call it.
  [[nodiscard]] std::optional<double> read(std::size_t column, std::string_view cell) const {
    const std::optional<double> number = table_.number(cell);
    return number && is_plain_ ? number : read_unusual(column, cell, number);
  }

  // After the last row: dates count from the column's earliest.
  void finish(std::size_t column, std::span<double> values) const;
  [[nodiscard]] bool has_clock_times(std::size_t column) const;
  [[nodiscard]] bool has_numbers(std::size_t column) const;
  // What to do about a cell that cannot be read. It may be empty.
  [[nodiscard]] std::string advice(std::size_t column, std::string_view cell) const;

 private:
  struct Kind {
    std::optional<std::chrono::sys_days> first_day;
    int clock_times = 0;
    int numbers = 0;
    int words = 0;
  };

  [[nodiscard]] std::optional<double> read_unusual(std::size_t column, std::string_view cell,
                                                   std::optional<double> number) const;

  const formats::TextTable& table_;
  std::vector<std::string> missing_words_;
  std::vector<double> missing_numbers_;
  std::vector<Kind> kinds_;
  std::optional<std::size_t> endless_;
  bool is_plain_ = true;  // a number is always just that
};

}  // namespace swarmfit::fit::readers
