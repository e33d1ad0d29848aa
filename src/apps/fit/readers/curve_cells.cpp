#include "apps/fit/readers/curve_cells.hpp"

#include <algorithm>
#include <cmath>

#include "formats/broken_rows.hpp"
#include "formats/times.hpp"

namespace swarmfit::fit::readers {

CurveCells::CurveCells(const formats::TextTable& table, const std::vector<std::string>& missing)
    : table_(table), kinds_(table.width()) {
  for (const std::string& word : missing) {
    missing_words_.push_back(lowercase(word));
    if (const std::optional<double> number = parse_number(word))
      missing_numbers_.push_back(*number);
  }
  is_plain_ = missing_numbers_.empty();
  formats::Cells cells;
  for (const formats::Row& row : table.preview()) {
    table.split(row, cells);
    for (std::size_t column = 0; column < std::min(kinds_.size(), cells.size()); ++column) {
      Kind& kind = kinds_[column];
      const std::string_view cell = cells[column];
      if (const auto instant = formats::iso_instant(cell)) {
        if (kind.numbers == 0 && !kind.first_day) kind.first_day = instant->day;
        is_plain_ = false;
      } else if (const std::optional<double> number = read(column, cell); !number) {
        ++kind.words;
      } else if (!std::isnan(*number)) {
        ++(table.number(cell) ? kind.numbers : kind.clock_times);
      }
    }
  }
}

std::optional<double> CurveCells::read_unusual(std::size_t column, std::string_view cell,
                                               std::optional<double> number) const {
  if (number && (std::isnan(*number) || std::ranges::count(missing_numbers_, *number) > 0)) {
    return formats::kMissing;
  }
  if (!number && column == endless_) {
    const std::string word = lowercase(trim(formats::unquote(cell)));
    for (const char* spelling : {"inf", "+inf", "-inf", "infinity", "-infinity"}) {
      if (word == spelling) return (word[0] == '-' ? -1 : 1) * HUGE_VAL;
    }
  }
  if (column < kinds_.size() && kinds_[column].first_day) {
    const std::optional<formats::Instant> instant = formats::iso_instant(cell);
    number =
        instant ? std::optional(instant->since(kinds_[column].first_day.value())) : std::nullopt;
  } else if (!number) {
    number = formats::clock_seconds(cell);
  }
  if (number || missing_words_.empty()) return number;
  const bool is_missing =
      std::ranges::count(missing_words_, lowercase(trim(formats::unquote(cell)))) > 0;
  return is_missing ? std::optional(formats::kMissing) : std::nullopt;
}

void CurveCells::finish(std::size_t column, std::span<double> values) const {
  if (column >= kinds_.size() || !kinds_[column].first_day) return;
  double earliest = formats::kMissing;
  for (const double value : values) earliest = std::fmin(earliest, value);
  for (double& value : values) value -= earliest;
}

bool CurveCells::has_clock_times(std::size_t column) const {
  return column < kinds_.size() && kinds_[column].clock_times > 0;
}

bool CurveCells::has_numbers(std::size_t column) const {
  if (column >= kinds_.size()) return false;
  const Kind& kind = kinds_[column];
  // A row of units is a word in every column.
  return !kind.first_day && kind.clock_times == 0 && kind.words <= std::max(kind.numbers, 1);
}

std::string CurveCells::advice(std::size_t column, std::string_view cell) const {
  const std::string text = formats::unquote(cell);
  if (formats::clock_seconds(text + ":00") || formats::clock_seconds("0:" + text)) {
    return "; a clock time needs hours, minutes and seconds";
  }
  if (kinds_[column].first_day || std::ranges::count(text, '/') == 2) {
    return "; write every date in the column as in 2024-05-17 08:30:00";
  }
  if (!text.empty() && is_digit(text.front())) return {};
  return "; if it means that there is no value, list it under the key fit.missing";
}

}  // namespace swarmfit::fit::readers
