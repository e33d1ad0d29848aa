// Splits a row of a text table into cells, and reads their numbers. Only `unquote` allocates for
// each cell.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace swarmfit::formats {

struct Dialect {
  char separator = ',';  // a space stands for any run of spaces and tabs
  char decimal_mark = '.';
};

// Trimmed views into a row, still in their quotes.
using Cells = std::vector<std::string_view>;

// The length of the quoted text at the start of `text`, with both quotes. 0 if it is never closed.
std::size_t quoted_length(std::string_view text);

void split_cells(std::string_view row, char separator, Cells& cells);

// The number of cells, not counting empty ones at the end.
std::size_t filled_width(const Cells& cells);

std::string unquote(std::string_view cell);

// Gives NaN for an empty cell and for words such as NA. Gives nothing if the cell is no finite
// number, or is ambiguous: 1,234 where the decimal mark is a point, or 1.234 where it is a comma.
std::optional<double> any_cell_number(std::string_view cell, char decimal_mark);

// The same, but faster on short decimals. Up to 15 digits and their power of ten are
// both exact doubles, so their quotient is correctly rounded (Clinger, 1990).
inline std::optional<double> cell_number(std::string_view cell, char decimal_mark) {
  static constexpr std::array kPowersOfTen{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                           1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (cell.size() > kPowersOfTen.size()) return any_cell_number(cell, decimal_mark);
  const bool negative = cell.starts_with('-');
  const char* at = cell.begin() + (negative ? 1 : 0);
  std::int64_t digits = 0;
  const auto take_digits = [&] {
    const char* const start = at;
    for (; at != cell.end() && is_digit(*at); ++at) digits = (10 * digits) + (*at - '0');
    return at - start;
  };
  const bool has_digits = take_digits() > 0;
  if (at != cell.end() && *at == decimal_mark) ++at;
  const double power = kPowersOfTen[take_digits()];
  if (!has_digits || at != cell.end()) return any_cell_number(cell, decimal_mark);
  return static_cast<double>(digits) / (negative ? -power : power);
}

// Why `cell_number` gave nothing.
std::string why_no_number(std::string_view cell, char decimal_mark);

}  // namespace swarmfit::formats
